"""The one way that events are stored, from a file or a request."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from buycast.database.engine import Database
from buycast.database.raw import Raw, raw
from buycast.datasets import tables
from buycast.datasets.links import NewLink, store_links
from buycast.datasets.service import record_change, summary_columns, writing
from buycast_models.events.histories import Histories
from buycast_models.events.overlap import unseen
from buycast_models.events.summary import EventSummary

_OVERLAPPING = """
    SELECT customer, JOINED(events) FROM event_chunks
    WHERE dataset_id = ? AND customer IN ? AND last_time >= ? AND first_time <= ?
    GROUP BY customer ORDER BY customer"""


@dataclass
class Arrival:
    """The events of one file or request. No customer is in two parts."""

    parts: Iterable[Histories]
    customer_ids: Mapping[int, str]
    names: Mapping[int, str]
    links: Sequence[NewLink] = ()


def append_events(database: Database, name: str, arrivals: Sequence[Arrival]) -> list[int]:
    """Store what the dataset does not have yet, all or nothing, and count each arrival's new events."""
    with writing(database, name, "events") as (connection, dataset):
        added = [_append(raw(connection), dataset.id, arrival) for arrival in arrivals]
        linked = store_links(connection, dataset.id, [link for arrival in arrivals for link in arrival.links])
        if linked or any(summary.rows for summary in added):
            columns = summary_columns(sum(added, dataset.event_summary))
            record_change(connection, dataset, has_links=dataset.has_links or linked, **columns)
    return [summary.rows for summary in added]


def _append(driver: Raw, dataset_id: int, arrival: Arrival) -> EventSummary:
    added = EventSummary()
    for part in arrival.parts:
        fresh = without_stored(driver, dataset_id, part)
        if len(fresh):
            _insert_chunks(driver, dataset_id, fresh, arrival.customer_ids)
            if ids := event_ids(fresh):
                driver.insert(tables.event_ids, ("dataset_id", "code"), zip(repeat(dataset_id), ids))
            added += EventSummary.of(fresh.events)
    if added.rows and arrival.names:
        _store_names(driver, dataset_id, arrival.names)
    return added


def without_stored(source: Raw | Database, dataset_id: int, new: Histories) -> Histories:
    if not len(new):
        return new
    times, ids = new.events["time"], event_ids(new)
    overlap = source.rows(
        _OVERLAPPING, dataset_id, new.customers.tolist(), int(times.min()), int(times.max())
    )
    stored = Histories.from_bytes([row[0] for row in overlap], [row[1] for row in overlap])
    known = (
        source.rows("SELECT code FROM event_ids WHERE dataset_id = ? AND code IN ?", dataset_id, ids)
        if ids
        else []
    )
    return new.where(unseen(new, stored, [code for (code,) in known]))


def event_ids(histories: Histories) -> list[int]:
    codes = histories.events["event_id"]
    return np.sort(codes[codes != 0]).tolist()


def _insert_chunks(
    driver: Raw, dataset_id: int, histories: Histories, customer_ids: Mapping[int, str]
) -> None:
    customers, times = histories.customers.tolist(), histories.events["time"]
    first, last = times[histories.offsets[:-1]].tolist(), times[histories.offsets[1:] - 1].tolist()
    ids = (customer_ids[code] for code in customers)
    rows = zip(repeat(dataset_id), customers, ids, first, last, histories.to_bytes())
    driver.insert(tables.event_chunks, tables.CHUNK_COLUMNS, rows)


def _store_names(driver: Raw, dataset_id: int, names: Mapping[int, str]) -> None:
    known = driver.rows("SELECT code FROM names WHERE dataset_id = ? AND code IN ?", dataset_id, list(names))
    if new := sorted(names.keys() - {code for (code,) in known}):
        driver.insert(tables.names, ("dataset_id", "code", "text"), ((dataset_id, c, names[c]) for c in new))

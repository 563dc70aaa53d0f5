"""The one way that events are stored, from a file or a request."""

from collections.abc import Iterable, Mapping, Sequence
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
_CHUNK_COLUMNS = ("dataset_id", "customer", "customer_id", "first_time", "last_time", "events")


def append_events(
    database: Database,
    name: str,
    parts: Iterable[Histories],
    customer_ids: Mapping[int, str],
    names: Mapping[int, str],
    links: Sequence[NewLink] = (),
) -> int:
    """Store what the dataset does not have yet, all or nothing, and say how many events that was.

    No customer may be in two parts.
    """
    added = EventSummary()
    with writing(database, name, "events") as (connection, dataset):
        driver = raw(connection)
        for part in parts:
            fresh = without_stored(driver, dataset.id, part)
            if len(fresh):
                insert_chunks(driver, dataset.id, fresh, customer_ids)
                driver.insert(
                    tables.event_ids, ("dataset_id", "code"), zip(repeat(dataset.id), event_ids(fresh))
                )
                added += EventSummary.of(fresh.events)
        if added.rows:
            _store_names(driver, dataset.id, names)
        linked = store_links(connection, dataset.id, links)
        if added.rows or linked:
            summary = summary_columns(dataset.event_summary + added)
            record_change(connection, dataset, has_links=dataset.has_links or linked, **summary)
    return added.rows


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


def insert_chunks(
    driver: Raw, dataset_id: int, histories: Histories, customer_ids: Mapping[int, str]
) -> None:
    customers, times = histories.customers.tolist(), histories.events["time"]
    first, last = times[histories.offsets[:-1]].tolist(), times[histories.offsets[1:] - 1].tolist()
    ids = (customer_ids[code] for code in customers)
    rows = zip(repeat(dataset_id), customers, ids, first, last, histories.to_bytes())
    driver.insert(tables.event_chunks, _CHUNK_COLUMNS, rows)


def _store_names(driver: Raw, dataset_id: int, names: Mapping[int, str]) -> None:
    known = driver.rows("SELECT code FROM names WHERE dataset_id = ? AND code IN ?", dataset_id, list(names))
    if new := sorted(names.keys() - {code for (code,) in known}):
        driver.insert(tables.names, ("dataset_id", "code", "text"), ((dataset_id, c, names[c]) for c in new))

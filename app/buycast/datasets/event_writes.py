"""The one way that events are stored, from a file or a request."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

from buycast.database.engine import Database
from buycast.database.raw import Raw, raw
from buycast.datasets import tables
from buycast.datasets.chunks import event_ids, insert_chunks, summary_without
from buycast.datasets.links import NewLink, store_links
from buycast.datasets.service import record_change, record_voids, summary_columns, writing
from buycast.datasets.withdrawals import Export, Notice, withdraw_by_export, withdraw_by_notices, without_void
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
    notices: Sequence[Notice] = ()
    export: Export | None = None


class Written(NamedTuple):
    stored: int
    withdrawn: int


def append_events(database: Database, name: str, arrivals: Sequence[Arrival]) -> list[Written]:
    """Store what the dataset does not have yet and withdraw void orders, all or nothing."""
    with writing(database, name, "events") as (connection, dataset):
        linked = store_links(connection, dataset.id, [link for arrival in arrivals for link in arrival.links])
        driver, summary, voids_until = raw(connection), dataset.event_summary, dataset.voids_until
        written = []
        for arrival in arrivals:
            added, gone = _append(driver, dataset.id, arrival, has_voids=voids_until > 0), EventSummary()
            summary += added
            if arrival.notices:
                gone = withdraw_by_notices(driver, dataset.id, arrival.notices)
                voids_until = max(voids_until, summary.last_time)
            elif arrival.export and arrival.export.has_voids:
                gone = withdraw_by_export(driver, dataset, arrival.export)
                voids_until = max(voids_until, summary.last_time, arrival.export.newest)
            summary = summary_without(driver, dataset.id, summary, gone)
            written.append(Written(added.rows, gone.rows))
        if voids_until > dataset.voids_until:
            record_voids(connection, dataset, voids_until)
        if linked or any(map(any, written)):
            record_change(
                connection, dataset, has_links=dataset.has_links or linked, **summary_columns(summary)
            )
    return written


def _append(driver: Raw, dataset_id: int, arrival: Arrival, has_voids: bool) -> EventSummary:
    added = EventSummary()
    for part in arrival.parts:
        if arrival.export:
            arrival.export.spare(part)
        fresh = without_stored(driver, dataset_id, part)
        if has_voids:
            fresh = without_void(driver, dataset_id, fresh, arrival.export)
        if len(fresh):
            insert_chunks(driver, dataset_id, fresh, arrival.customer_ids)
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


def _store_names(driver: Raw, dataset_id: int, names: Mapping[int, str]) -> None:
    known = driver.rows("SELECT code FROM names WHERE dataset_id = ? AND code IN ?", dataset_id, list(names))
    if new := sorted(names.keys() - {code for (code,) in known}):
        driver.insert(tables.names, ("dataset_id", "code", "text"), ((dataset_id, c, names[c]) for c in new))

"""Putting events into a dataset's chunks and taking them out, inside a write's transaction."""

from collections.abc import Mapping
from itertools import repeat

import numpy as np

from buycast.database.raw import Raw
from buycast.datasets import tables
from buycast.datasets.event_reads import recorded_events
from buycast_models.events.histories import Histories
from buycast_models.events.summary import EventSummary


def event_ids(histories: Histories) -> list[int]:
    codes = histories.events["event_id"]
    return np.sort(codes[codes != 0]).tolist()


def stored_histories(driver: Raw, dataset_id: int, customers: list[int]) -> Histories:
    recorded = recorded_events(driver, dataset_id, customers)
    codes = sorted(recorded)
    return Histories.from_bytes(codes, [recorded[code] for code in codes])


def insert_chunks(
    driver: Raw, dataset_id: int, histories: Histories, customer_ids: Mapping[int, str]
) -> None:
    customers, times = histories.customers.tolist(), histories.events["time"]
    first, last = times[histories.offsets[:-1]].tolist(), times[histories.offsets[1:] - 1].tolist()
    ids = (customer_ids[code] for code in customers)
    rows = zip(repeat(dataset_id), customers, ids, first, last, histories.to_bytes())
    driver.insert(tables.event_chunks, tables.CHUNK_COLUMNS, rows)


def remove_events(driver: Raw, dataset_id: int, stored: Histories, going: np.ndarray) -> EventSummary:
    """Take the events under a mask out of these whole histories, and describe what went."""
    if not going.any():
        return EventSummary()
    gone = stored.where(going)
    customer_ids = driver.rows(
        "DELETE FROM event_chunks WHERE dataset_id = ? AND customer IN ? RETURNING customer, customer_id",
        dataset_id,
        gone.customers.tolist(),
    )
    delete_rows(driver, dataset_id, "event_ids", "code", event_ids(gone))
    rewritten = np.isin(stored.customers, gone.customers)[stored.owners]
    insert_chunks(driver, dataset_id, stored.where(rewritten & ~going), dict(customer_ids))
    return EventSummary.of(gone.events)


def delete_rows(driver: Raw, dataset_id: int, table: str, column: str, values: list[int]) -> None:
    driver.rows(f"DELETE FROM {table} WHERE dataset_id = ? AND {column} IN ? RETURNING 1", dataset_id, values)


def summary_without(driver: Raw, dataset_id: int, before: EventSummary, gone: EventSummary) -> EventSummary:
    """The dataset's summary once `gone` has been removed from its chunks."""
    if not gone.rows:
        return before
    first, last = before.first_time, before.last_time
    if first == gone.first_time or last == gone.last_time:
        span = "SELECT min(first_time), max(last_time) FROM event_chunks WHERE dataset_id = ?"
        first, last = driver.rows(span, dataset_id)[0]
    counts = {name: count - gone.counts[name] for name, count in before.counts.items()}
    return EventSummary(before.rows - gone.rows, first or 0, last or 0, counts)

"""Live events arrive a few at a time. Joining a customer's chunks keeps their history quick to read."""

from contextlib import suppress

from buycast.database.engine import Database
from buycast.database.raw import raw
from buycast.datasets.service import list_datasets, writing
from buycast.datasets.tables import CHUNK_COLUMNS, event_chunks
from buycast.errors import NotFound

_MOST_CHUNKS = 32
# Few, because ingestion waits while they are rewritten.
_CUSTOMERS_AT_ONCE = 20
_FRAGMENTED = "SELECT customer FROM event_chunks WHERE dataset_id = ? GROUP BY customer HAVING count(*) > ?"


class Compactor:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._compacted: dict[int, int] = {}

    def compact(self) -> None:
        for dataset in list_datasets(self._database):
            # A write adds at most one chunk for each customer.
            if dataset.revision - self._compacted.get(dataset.id, 0) >= _MOST_CHUNKS:
                codes = [code for (code,) in self._database.rows(_FRAGMENTED, dataset.id, _MOST_CHUNKS)]
                with suppress(NotFound):
                    for start in range(0, len(codes), _CUSTOMERS_AT_ONCE):
                        _join(self._database, dataset.name, codes[start : start + _CUSTOMERS_AT_ONCE])
                self._compacted[dataset.id] = dataset.revision


def _join(database: Database, name: str, customers: list[int]) -> None:
    """The database joins the bytes; readers put them in order."""
    theirs = "FROM event_chunks WHERE dataset_id = ? AND customer IN ?"
    joined = "dataset_id, customer, min(customer_id), min(first_time), max(last_time), JOINED(events)"
    with writing(database, name) as (connection, dataset):
        driver = raw(connection)
        rows = driver.rows(f"SELECT {joined} {theirs} GROUP BY dataset_id, customer", dataset.id, customers)
        driver.rows(f"DELETE {theirs} RETURNING id", dataset.id, customers)
        driver.insert(event_chunks, CHUNK_COLUMNS, rows)

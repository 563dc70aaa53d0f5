"""Datasets as a whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from buycast.database.engine import Database, upsert
from buycast.datasets.tables import CONTENT_TABLES, datasets
from buycast.errors import Conflict, NotFound
from buycast.times import now
from buycast_models.events.summary import EventSummary
from buycast_models.tasks.base import TableSummary

_BY_NAME = sa.select(datasets).where(datasets.c.name == sa.bindparam("name"))
_LOCKED_BY_NAME = _BY_NAME.with_for_update()
_UPDATE = datasets.update().where(datasets.c.id == sa.bindparam("dataset"))


@dataclass(frozen=True)
class StoredDataset:
    id: int
    name: str
    kind: str
    revision: int
    row_count: int
    first_time: int
    last_time: int
    has_links: bool
    contents: dict[str, Any]
    created_at: int
    updated_at: int
    voids_until: int

    @property
    def event_summary(self) -> EventSummary:
        return EventSummary(self.row_count, self.first_time, self.last_time, self.contents)

    @property
    def summary(self) -> EventSummary | TableSummary:
        return (
            self.event_summary if self.kind == "events" else TableSummary(self.row_count, list(self.contents))
        )

    @property
    def watermark(self) -> dict[str, Any]:
        """Which data this is, and how far it had come."""
        newest = self.last_time if self.kind == "events" else None
        return {
            "dataset_id": self.id,
            "revision": self.revision,
            "rows": self.row_count,
            "newest_event": newest,
        }

    def is_newer_than(self, watermark: dict[str, Any]) -> bool:
        return (self.id, self.revision) != (watermark["dataset_id"], watermark["revision"])


def missing(name: str) -> NotFound:
    return NotFound(f"there is no dataset {name!r}; upload a file or send events to make it")


def list_datasets(database: Database) -> list[StoredDataset]:
    return [StoredDataset(*row) for row in database.all(sa.select(datasets).order_by(datasets.c.name))]


def get_dataset(database: Database, name: str) -> StoredDataset:
    row = database.first(_BY_NAME.params(name=name))
    if row is None:
        raise missing(name)
    return StoredDataset(*row)


@contextmanager
def writing(
    database: Database, name: str, kind: str | None = None
) -> Iterator[tuple[sa.Connection, StoredDataset]]:
    """A transaction that has the dataset to itself. Given a kind, it makes a dataset that is missing."""
    with database.transaction() as connection:
        row = connection.execute(_LOCKED_BY_NAME, {"name": name}).first()
        if row is None and kind:
            new = upsert(connection, datasets).values(
                name=name, kind=kind, created_at=now(), updated_at=now()
            )
            connection.execute(new.on_conflict_do_nothing())
            row = connection.execute(_LOCKED_BY_NAME, {"name": name}).first()
        if row is None:
            raise missing(name)
        if kind and row.kind != kind:
            holds = {"events": "events", "table": "a table"}
            raise Conflict(
                f"dataset {name!r} holds {holds[row.kind]} and cannot take {holds[kind]}; use another name"
            )
        yield connection, StoredDataset(*row)


def record_change(connection: sa.Connection, dataset: StoredDataset, **columns: Any) -> None:
    connection.execute(
        _UPDATE, {"dataset": dataset.id, "revision": dataset.revision + 1, "updated_at": now(), **columns}
    )


def record_voids(connection: sa.Connection, dataset: StoredDataset, until: int) -> None:
    connection.execute(_UPDATE, {"dataset": dataset.id, "voids_until": until})


def summary_columns(summary: EventSummary) -> dict[str, Any]:
    times = {"first_time": summary.first_time, "last_time": summary.last_time}
    return {"row_count": summary.rows, "contents": summary.counts, **times}


def delete_dataset(database: Database, name: str) -> None:
    with writing(database, name) as (connection, dataset):
        for table in CONTENT_TABLES:
            connection.execute(table.delete().where(table.c.dataset_id == dataset.id))
        connection.execute(datasets.delete().where(datasets.c.id == dataset.id))
    database.forget_deleted()

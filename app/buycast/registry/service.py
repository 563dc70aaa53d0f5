from typing import Any

import sqlalchemy as sa

from buycast.database.engine import Database, Row
from buycast.database.revision import catalog_change
from buycast.datasets.service import StoredDataset
from buycast.datasets.tables import datasets
from buycast.errors import Conflict, NotFound
from buycast.jobs.service import cancel_where
from buycast.jobs.tables import jobs
from buycast.registry.artifacts import delete_unused_blobs, load_model
from buycast.registry.schemas import Model, Version, VersionSummary
from buycast.registry.tables import models, versions
from buycast_models.tasks import task_named

_IS_LIVE = (versions.c.number == models.c.live_version).is_(True)
VERSIONS = sa.select(versions, _IS_LIVE.label("live")).join(models).order_by(versions.c.number.desc())
LIVE_VERSIONS = VERSIONS.where(_IS_LIVE)


def missing_model(name: str) -> NotFound:
    return NotFound(f"there is no model {name!r}; it exists once a training job for it has succeeded")


def missing_version(name: str, number: int) -> NotFound:
    return NotFound(f"model {name!r} has no version {number}; GET /v1/models/{name} lists its versions")


def list_models(database: Database) -> list[Model]:
    live = {row.model: [_summary(row)] for row in database.all(LIVE_VERSIONS)}
    rows = database.all(sa.select(models).order_by(models.c.name))
    return [Model(**row._mapping, versions=live.get(row.name, [])) for row in rows]


def model_row(database: Database, name: str) -> Row:
    row = database.first(sa.select(models).where(models.c.name == name))
    if row is None:
        raise missing_model(name)
    return row


def get_model(database: Database, name: str) -> Model:
    summaries = [_summary(row) for row in database.all(VERSIONS.where(versions.c.model == name))]
    return Model(**model_row(database, name)._mapping, versions=summaries)


def version_row(database: Database, name: str, number: int) -> Row:
    row = database.first(VERSIONS.where(versions.c.model == name, versions.c.number == number))
    if row is None:
        raise missing_version(name, number)
    return row


def live_row(database: Database, name: str) -> Row | None:
    return database.first(LIVE_VERSIONS.where(versions.c.model == name))


def get_version(database: Database, name: str, number: int) -> Version:
    return Version(**_fields(version_row(database, name, number)))


def promote(database: Database, name: str, number: int) -> None:
    load_model(database, version_row(database, name, number).checksum)  # a damaged version must not go live
    with catalog_change(database) as connection:
        set_live(connection, name, number)


def set_live(connection: sa.Connection, name: str, number: int) -> None:
    this = (versions.c.model == name, versions.c.number == number)
    version = connection.execute(sa.select(versions).where(*this)).first()
    if version is None:
        raise missing_version(name, number)
    connection.execute(models.update().where(models.c.name == name).values(live_version=number))
    if version.live_from is None:
        dataset = connection.execute(sa.select(datasets).filter_by(name=version.request["dataset"])).first()
        live_from = StoredDataset(*dataset).watermark if dataset else version.watermark
        connection.execute(versions.update().where(*this).values(live_from=live_from))


def delete_version(database: Database, name: str, number: int) -> None:
    with catalog_change(database) as connection:
        if connection.scalar(sa.select(models.c.live_version).where(models.c.name == name)) == number:
            raise Conflict(f"version {number} is live; promote another first, or delete the model")
        if not connection.execute(versions.delete().filter_by(model=name, number=number)).rowcount:
            raise missing_version(name, number)
        delete_unused_blobs(connection)


def delete_model(database: Database, name: str) -> None:
    with catalog_change(database) as connection:
        if not connection.execute(models.delete().where(models.c.name == name)).rowcount:
            raise missing_model(name)
        cancel_where(connection, jobs.c.model == name)
        delete_unused_blobs(connection)


def _fields(row: Row) -> dict[str, Any]:
    asked = {name: row.request[name] for name in ("task", "algorithm", "dataset", "seed")}
    headline = task_named(row.request["task"]).headline
    return {
        **row._mapping,
        **row.report,
        **asked,
        "version": row.number,
        "parameters": row.request,
        "headline": headline,
    }


def _summary(row: Row) -> VersionSummary:
    """Without the curves, which make a long list heavy."""
    fields = _fields(row)
    for part in ("metrics", "baseline"):
        fields[part] = {
            k: v for k, v in fields[part].items() if k.endswith("_interval") or not isinstance(v, list | dict)
        }
    return VersionSummary(**fields)

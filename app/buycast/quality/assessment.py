"""Measuring versions on data that arrived after they went live. It runs in a job's child process."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import sqlalchemy as sa

from buycast.database.engine import Database, Row, upsert
from buycast.datasets.event_reads import event_log
from buycast.datasets.service import StoredDataset, list_datasets
from buycast.datasets.table_store import read_table
from buycast.jobs.attempts import Attempt
from buycast.jobs.schemas import Job, TrainRequest
from buycast.quality.service import horizon_of, needs_assessing, once_live
from buycast.quality.tables import assessments
from buycast.registry.artifacts import load_model
from buycast.registry.tables import versions
from buycast.times import now
from buycast_models.errors import ArtifactError
from buycast_models.scorers.base import HistoryModel, RowModel
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Progress

# A version's metrics on some data, after a moment.
Judge = Callable[[Any, int | None], dict[str, Any] | None]
_DRIFT_ROWS = 20_000
# Fewer rows than this differ from any population by chance.
_LEAST_DRIFT_ROWS = 100


def assess(database: Database, job: Job, attempt: Attempt, progress: Progress) -> None:
    datasets = {dataset.name: dataset for dataset in list_datasets(database)}
    due = [
        v for v in once_live(database, job.model) if needs_assessing(v, datasets.get(v.request["dataset"]))
    ]
    for done, version in enumerate(due):
        progress(done / len(due), f"assessing version {version.number}")
        dataset = datasets[version.request["dataset"]]
        found = _measure(database, version, dataset) | {"watermark": dataset.watermark, "assessed_at": now()}
        with database.transaction() as connection:
            if connection.scalar(
                sa.select(versions.c.id).where(versions.c.id == version.id).with_for_update()
            ):
                row = upsert(connection, assessments).values(version_id=version.id, **found)
                connection.execute(row.on_conflict_do_update(index_elements=["version_id"], set_=found))
    with database.transaction() as connection:
        attempt.succeed(connection)


def _measure(database: Database, version: Row, dataset: StoredDataset) -> dict[str, Any]:
    """The columns of the assessment that change."""
    try:
        model = load_model(database, version.checksum)
    except ArtifactError:
        if version.live:
            raise
        return {}  # a version that was replaced for its damage must not hold up the others
    if isinstance(model, RowModel) != (dataset.kind == "table"):
        return {}
    spec = TrainRequest.model_validate(version.request)
    judge = partial(import_module(task_named(spec.task).route(dataset.kind).trainer).judge, model, spec)
    if isinstance(model, RowModel):
        return _on_rows(database, version, dataset, model, judge)
    return _on_events(database, version, dataset, model, judge)


def _on_rows(
    database: Database, version: Row, dataset: StoredDataset, model: RowModel, judge: Judge
) -> dict[str, Any]:
    if version.live_from["dataset_id"] != dataset.id:
        # A table that was uploaded anew may repeat the rows that the version learned from: count from here.
        with database.transaction() as connection:
            connection.execute(versions.update().filter_by(id=version.id).values(live_from=dataset.watermark))
        return {}
    rows = read_table(database, dataset, version.live_from["revision"])
    drift = model.drift(rows.tail(_DRIFT_ROWS).to_dicts()) if rows.height >= _LEAST_DRIFT_ROWS else None
    return {"realised": judge(rows, None) if rows.height else None, "drift": drift}


def _on_events(
    database: Database, version: Row, dataset: StoredDataset, model: HistoryModel, judge: Judge
) -> dict[str, Any]:
    log = event_log(database, dataset)
    as_of = max(version.live_from["newest_event"] or 0, version.watermark["newest_event"])
    if version.live and horizon_of(version):  # the latest window that is complete
        as_of = max(as_of, dataset.last_time - horizon_of(version))
    realised = judge(log, as_of)
    # The first partition is a fair sample of the customers.
    subjects = model.everyone(log.partitions[0]().seen_from(dataset.last_time), dataset.last_time)
    drift = model.drift(subjects.take(slice(_DRIFT_ROWS))) if len(subjects) >= _LEAST_DRIFT_ROWS else None
    return {"as_of": as_of, "realised": realised, "drift": drift}

"""Measuring versions on data that arrived after they went live. It runs in a job's child process."""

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
from buycast_models.scorers.base import HistoryModel, RowModel
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Progress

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
    model, spec = load_model(database, version.checksum), TrainRequest.model_validate(version.request)
    if isinstance(model, RowModel) != (dataset.kind == "table"):
        return {}
    judge = import_module(task_named(spec.task).route(dataset.kind).trainer).judge
    if isinstance(model, RowModel):
        # A table that was uploaded anew may repeat the rows that the version learned from.
        same_table = version.live_from["dataset_id"] == dataset.id
        rows = read_table(
            database, dataset, version.live_from["revision"] if same_table else dataset.revision
        )
        enough = rows.height >= _LEAST_DRIFT_ROWS
        drift = model.drift(rows.tail(_DRIFT_ROWS).to_dicts()) if enough else None
        return {"realised": judge(model, spec, rows, None) if rows.height else None, "drift": drift}
    as_of = max(version.live_from["newest_event"], version.watermark["newest_event"])
    if version.live and horizon_of(version):  # the latest window that is complete
        as_of = max(as_of, dataset.last_time - horizon_of(version))
    realised = judge(model, spec, event_log(database, dataset), as_of)
    return {"as_of": as_of, "realised": realised, "drift": _drift_of_customers(database, dataset, model)}


def _drift_of_customers(
    database: Database, dataset: StoredDataset, model: HistoryModel
) -> dict[str, Any] | None:
    """On the first partition, which is a fair sample."""
    histories = event_log(database, dataset).partitions[0]().seen_from(dataset.last_time)
    subjects = model.everyone(histories, dataset.last_time)
    if len(subjects) < _LEAST_DRIFT_ROWS:
        return None
    return model.drift(subjects.take(slice(_DRIFT_ROWS)))

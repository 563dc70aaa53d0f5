"""Jobs as the API sees them."""

import secrets
import time
from typing import Any

import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.database.revision import TRUST_SECONDS
from buycast.datasets.service import get_dataset
from buycast.errors import Busy, Conflict, NotFound
from buycast.jobs.schemas import Job, JobKind, Status, TaskInfo, TrainRequest
from buycast.jobs.tables import jobs
from buycast.settings import Settings
from buycast.times import now
from buycast_models.events.records import SECOND
from buycast_models.tasks import TASK_NAMES, task_named
from buycast_models.tasks.base import Task

UNFINISHED = jobs.c.status.in_(("queued", "running"))


def submit_training(database: Database, settings: Settings, model: str, request: TrainRequest) -> Job:
    task = task_named(request.task)
    prepared = task.prepare(request, get_dataset(database, request.dataset).summary)
    return submit(database, settings, "train", model, prepared.model_dump(mode="json"))


def submit(database: Database, settings: Settings, kind: JobKind, model: str, request: dict[str, Any]) -> Job:
    job = {"id": secrets.token_hex(8), "kind": kind, "model": model, "request": request, "created_at": now()}
    with database.transaction() as connection:
        queued = connection.execute(sa.select(sa.func.count()).where(jobs.c.status == "queued")).scalar_one()
        if queued >= settings.max_queued_jobs:
            raise Busy(
                f"{queued} jobs are queued, which is the limit; wait, cancel some, or start another worker"
            )
        return Job(**connection.execute(jobs.insert().values(job).returning(jobs)).one()._mapping)


def get_job(database: Database, job_id: str) -> Job:
    row = database.first(sa.select(jobs).where(jobs.c.id == job_id))
    if row is None:
        raise NotFound(f"there is no job {job_id!r}; GET /v1/jobs lists them")
    if row.version and now() - row.finished_at < SECOND:
        time.sleep(TRUST_SECONDS)  # whoever hears of the new version finds it on every replica
    return Job(**row._mapping)


def list_jobs(
    database: Database, kind: JobKind, model: str | None, status: Status | None, limit: int
) -> list[Job]:
    wanted = {
        name: value for name, value in {"kind": kind, "model": model, "status": status}.items() if value
    }
    query = sa.select(jobs).filter_by(**wanted).order_by(jobs.c.created_at.desc()).limit(limit)
    return [Job(**row._mapping) for row in database.all(query)]


def cancel_job(database: Database, job_id: str) -> Job:
    with database.transaction() as connection:
        cancel_where(connection, jobs.c.id == job_id)
    job = get_job(database, job_id)
    if job.status != "cancelled":
        raise Conflict(f"job {job_id} has already {job.status}, so there is nothing to cancel")
    return job


def cancel_where(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> None:
    """A running job's worker notices at its next beat, and ends the child process."""
    connection.execute(jobs.update().where(condition, UNFINISHED).values(ending("cancelled")))


def ending(status: Status, **columns: Any) -> dict[str, Any]:
    return {"status": status, "stage": status, "finished_at": now(), **columns}


def describe_tasks() -> list[TaskInfo]:
    return [_described(task_named(name)) for name in TASK_NAMES]


def _described(task: Task) -> TaskInfo:
    routes = (("events", task.on_events), ("table", task.on_table))
    fields = {kind: dict(route.fields) for kind, route in routes if route}
    return TaskInfo(
        name=task.name,
        question=task.question,
        trains_on=list(fields),
        fields=fields,
        headline=task.headline,
        algorithms={"auto": {}}
        | {name: a.options.model_json_schema() for name, a in task.algorithms.items()},
    )

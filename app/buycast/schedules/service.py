import sqlalchemy as sa

from buycast.database.engine import Database, Row, upsert
from buycast.datasets.service import get_dataset
from buycast.errors import Problem
from buycast.jobs.schemas import TrainRequest
from buycast.jobs.service import UNFINISHED, submit_training
from buycast.jobs.tables import jobs
from buycast.registry.gate import positive_value
from buycast.registry.service import VERSIONS, model_row
from buycast.registry.tables import versions
from buycast.schedules.schemas import Schedule
from buycast.schedules.tables import schedules
from buycast.settings import Settings
from buycast.times import now
from buycast_models.errors import DataError
from buycast_models.events.records import HOUR


def get_schedule(database: Database, model: str) -> Schedule:
    model_row(database, model)
    row = database.first(sa.select(schedules).filter_by(model=model))
    return Schedule(**row._mapping) if row else Schedule(model=model)


def set_schedule(database: Database, model: str, every_hours: float) -> Schedule:
    model_row(database, model)
    timing = {"every_hours": every_hours, "next_run_at": _after(every_hours)}
    with database.transaction() as connection:
        row = upsert(connection, schedules).values(model=model, **timing)
        connection.execute(row.on_conflict_do_update(index_elements=["model"], set_=timing))
    return get_schedule(database, model)


def delete_schedule(database: Database, model: str) -> None:
    model_row(database, model)
    with database.transaction() as connection:
        connection.execute(schedules.delete().filter_by(model=model))


def submit_due_trainings(database: Database, settings: Settings) -> None:
    for due in database.all(sa.select(schedules).where(schedules.c.next_run_at <= now())):
        this = schedules.update().filter_by(model=due.model)
        with database.transaction() as connection:  # of several workers, one moves the time on and runs it
            claim = this.filter_by(next_run_at=due.next_run_at).values(next_run_at=_after(due.every_hours))
            if not connection.execute(claim).rowcount:
                continue
        outcome = _retrain(database, settings, due.model)
        with database.transaction() as connection:
            connection.execute(this.values(last_run_at=now(), last_outcome=outcome))


def _retrain(database: Database, settings: Settings, model: str) -> str:
    trained = database.all(VERSIONS.where(versions.c.model == model))
    if not trained:
        return "skipped: the model has no version"
    if database.first(sa.select(jobs.c.id).where(jobs.c.model == model, jobs.c.kind == "train", UNFINISHED)):
        return "skipped: a training job is under way"
    request = _repeated(next((version for version in trained if version.live), trained[0]))
    # A later version with other settings says nothing of the data that this request has seen.
    latest = next(version for version in trained if _repeated(version) == request)
    try:
        if not get_dataset(database, request.dataset).is_newer_than(latest.watermark):
            return "skipped: no data is new"
        return f"submitted job {submit_training(database, settings, model, request).id}"
    except (DataError, Problem) as error:
        return f"skipped: {error}"


def _repeated(version: Row) -> TrainRequest:
    """It names the positive value, since new rows may make the other one the rarer."""
    kept = {"promote": "auto", "positive": positive_value(version.report)}
    return TrainRequest.model_validate(version.request | kept)


def _after(hours: float) -> int:
    return now() + round(hours * HOUR)

from contextlib import suppress

import sqlalchemy as sa

from buycast.database.engine import Database, Row
from buycast.datasets.service import StoredDataset, list_datasets
from buycast.errors import Busy
from buycast.jobs.schemas import Job
from buycast.jobs.service import UNFINISHED, submit
from buycast.jobs.tables import jobs
from buycast.quality.schemas import Quality, VersionQuality
from buycast.quality.tables import assessments
from buycast.registry.service import VERSIONS, model_row
from buycast.registry.tables import versions
from buycast.settings import Settings
from buycast.times import now
from buycast_models.events.records import DAY, HOUR

_ASSESSED = (assessments.c.as_of, assessments.c.realised, assessments.c.drift, assessments.c.assessed_at)
_ONCE_LIVE = (
    VERSIONS.add_columns(*_ASSESSED, assessments.c.watermark.label("assessed_to"))
    .outerjoin(assessments)
    .where(versions.c.live_from.is_not(None))
)


def once_live(database: Database, model: str) -> list[Row]:
    return database.all(_ONCE_LIVE.where(versions.c.model == model))


def horizon_of(version: Row) -> int:
    return round((version.request["horizon_days"] or 0) * DAY)


def needs_assessing(version: Row, dataset: StoredDataset | None) -> bool:
    """The live version whenever data is new, and an earlier one until its own horizon has been measured."""
    if dataset is None or not dataset.is_newer_than(version.assessed_to or version.live_from):
        return False
    return version.live or (version.realised is None and (_due(version) or 0) <= dataset.last_time)


def get_quality(database: Database, model: str) -> Quality:
    model_row(database, model)
    rows = once_live(database, model)
    return Quality(
        model=model, versions=[VersionQuality(**v._mapping, version=v.number, due=_due(v)) for v in rows]
    )


def submit_assessment(database: Database, settings: Settings, model: str) -> Job:
    model_row(database, model)
    return submit(database, settings, "assess", model, {})


def submit_due_assessments(database: Database, settings: Settings) -> None:
    """At most one an hour for each model, since it reads the whole dataset."""
    datasets = {dataset.name: dataset for dataset in list_datasets(database)}
    recent = sa.select(jobs.c.model).where(
        jobs.c.kind == "assess", UNFINISHED | (jobs.c.created_at > now() - HOUR)
    )
    rows = database.all(_ONCE_LIVE.where(versions.c.model.not_in(recent)))
    with suppress(Busy):
        for model in sorted(
            {v.model for v in rows if needs_assessing(v, datasets.get(v.request["dataset"]))}
        ):
            submit(database, settings, "assess", model, {})


def _due(version: Row) -> int | None:
    went_live = version.live_from["newest_event"]
    return None if went_live is None else went_live + horizon_of(version)

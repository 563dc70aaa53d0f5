"""A training job from its request to a published version. It runs in the job's child process."""

from dataclasses import fields
from importlib import import_module

import sqlalchemy as sa

from buycast.database.engine import Database, Row, upsert
from buycast.database.patience import patiently
from buycast.database.revision import catalog_change
from buycast.datasets.contents import training_data
from buycast.datasets.service import get_dataset
from buycast.datasets.tables import datasets
from buycast.errors import Conflict
from buycast.jobs.attempts import Attempt
from buycast.jobs.schemas import Job, TrainRequest
from buycast.registry import gate
from buycast.registry.artifacts import load_model, store_blobs
from buycast.registry.schemas import Promotion
from buycast.registry.service import live_row, set_live
from buycast.registry.tables import models, versions
from buycast.scoring.trial import describe_inputs, try_model
from buycast.times import now
from buycast_models import artifact
from buycast_models.errors import ArtifactError
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Progress


def train(database: Database, job: Job, attempt: Attempt, progress: Progress) -> None:
    progress(0.01, "reading the dataset")
    request = TrainRequest.model_validate(job.request)
    dataset, task = get_dataset(database, request.dataset), task_named(request.task)
    task.prepare(request, dataset.summary)  # the dataset may have changed while the job waited
    trainer, data = import_module(task.route(dataset.kind).trainer), training_data(database, dataset)
    trained = trainer.train(request, data, lambda share, stage: progress(0.02 + 0.93 * share, stage))

    progress(0.96, "storing the version")
    packed, assets = artifact.dump(trained.model)
    report = {field.name: getattr(trained, field.name) for field in fields(trained) if field.name != "model"}
    new = gate.Contender(job.request, report | describe_inputs(trained.model), dataset.watermark)
    del trained  # a model with an encoder is half a gigabyte, and is about to be loaded again
    # Scoring the stored form proves that it works, and leaves its kernels compiled for the API.
    try_model(artifact.load(packed, assets.__getitem__))

    def judge(live: Row) -> gate.Metrics | None:
        window = report["validation"]
        spec = request.model_copy(update={"horizon_days": window.get("horizon_days")})
        return trainer.judge(load_model(database, live.checksum), spec, data, window["as_of"])

    def promotion_over(live: Row | None) -> Promotion:
        if request.promote != "auto":
            return Promotion(
                promoted=request.promote == "always", reason=f"the job asked for promote: {request.promote}"
            )
        if live is None:
            return Promotion(promoted=True, reason="no version was live")
        try:
            return gate.decide(
                task, new, gate.Contender(live.request, live.report, live.watermark), lambda: judge(live)
            )
        except ArtifactError:
            return Promotion(promoted=True, reason="the live version could not be loaded")

    def publish() -> None:
        while True:  # again if another version went live during the comparison
            live = live_row(database, job.model)
            promotion = promotion_over(live)
            with catalog_change(database) as connection:
                live_now = connection.scalar(sa.select(models.c.live_version).filter_by(name=job.model))
                if live_now == (live.number if live else None):
                    return _publish(connection, job.model, attempt, new, promotion, packed, assets)

    patiently(database, publish)  # so that a restart of the database does not cost the training


def _publish(
    connection: sa.Connection,
    model: str,
    attempt: Attempt,
    version: gate.Contender,
    promotion: Promotion,
    packed: bytes,
    assets: dict[str, bytes],
) -> None:
    """The version, the live pointer and the job's success commit together, or not at all."""
    number = 1 + (connection.scalar(sa.select(models.c.last_version).where(models.c.name == model)) or 0)
    if not attempt.succeed(connection, number):
        return
    if not connection.scalar(sa.select(datasets.c.id).filter_by(id=version.watermark["dataset_id"])):
        # Events are read in several passes, so the model may have learned from a part of them.
        raise Conflict("the dataset was deleted while the job ran; upload it, then train again")
    first = upsert(connection, models).values(name=model, last_version=number, created_at=now())
    connection.execute(first.on_conflict_do_update(index_elements=["name"], set_={"last_version": number}))
    checksum = artifact.checksum(packed)
    row = versions.insert().values(
        model=model,
        number=number,
        job_id=attempt.job_id,
        request=version.request,
        watermark=version.watermark,
        report=version.report | {"promotion": promotion.model_dump()},
        checksum=checksum,
        created_at=now(),
    )
    version_id = connection.execute(row.returning(versions.c.id)).scalar_one()
    store_blobs(connection, version_id, {checksum: packed, **assets})
    if promotion.promoted:
        set_live(connection, model, number)

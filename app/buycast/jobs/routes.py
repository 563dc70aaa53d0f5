from typing import Annotated

from fastapi import APIRouter, Query

from buycast.jobs import service
from buycast.jobs.schemas import Job, JobKind, Jobs, Status, Tasks, TrainRequest
from buycast.web.routing import Caller, Id, Name, ScratchName

router = APIRouter(prefix="/v1", tags=["training"])


@router.get("/tasks", summary="List the tasks, their algorithms and their options")
def list_tasks() -> Tasks:
    return Tasks(tasks=service.describe_tasks())


@router.post("/models/{model}/train", status_code=202, summary="Train a new version")
def train(model: ScratchName, body: TrainRequest, call: Caller) -> Job:
    return service.submit_training(call.database, call.settings, model, body)


@router.get("/jobs", summary="List jobs, newest first")
def list_jobs(
    call: Caller,
    kind: JobKind = "train",
    model: Name | None = None,
    status: Status | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Jobs:
    return Jobs(jobs=service.list_jobs(call.database, kind, model, status, limit))


@router.get("/jobs/{id}", summary="Follow a job")
def get_job(id: Id, call: Caller) -> Job:
    return service.get_job(call.database, id)


@router.post("/jobs/{id}/cancel", summary="Stop a job")
def cancel_job(id: Id, call: Caller) -> Job:
    return service.cancel_job(call.database, id)

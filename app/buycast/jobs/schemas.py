from typing import Any, Literal

from pydantic import BaseModel, Field

from buycast.times import Time
from buycast.web.routing import Name, example
from buycast_models.tasks import TASK_NAMES
from buycast_models.tasks.spec import Spec

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
JobKind = Literal["train", "assess"]


class TrainRequest(Spec):
    model_config = example(task="repeat_purchase", dataset="shop", horizon_days=90)
    task: str = Field(description="What to predict.", json_schema_extra={"enum": list(TASK_NAMES)})
    dataset: Name
    promote: Literal["auto", "always", "never"] = Field(
        "auto", description="`auto` goes live unless the version is clearly worse than the live one."
    )


class Job(BaseModel):
    id: str
    kind: JobKind
    model: str
    request: dict[str, Any] = Field(description="The request, with its defaults filled in.")
    status: Status
    stage: str
    progress: float
    version: int | None
    error: str | None
    created_at: Time
    started_at: Time | None
    finished_at: Time | None


class Jobs(BaseModel):
    jobs: list[Job]


class TaskInfo(BaseModel):
    name: str
    question: str
    trains_on: list[str]
    fields: dict[str, dict[str, Any]] = Field(
        description="For each kind of dataset, the request's fields that apply, with their defaults."
    )
    headline: str = Field(description="The metric that versions are compared on.")
    algorithms: dict[str, dict[str, Any]] = Field(description="The JSON schema of each algorithm's options.")


class Tasks(BaseModel):
    tasks: list[TaskInfo]

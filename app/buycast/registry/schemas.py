from typing import Any

from pydantic import BaseModel, Field

from buycast.times import Time
from buycast.web.routing import VersionNumber, example


class Watermark(BaseModel):
    """How far the dataset had come."""

    revision: int
    rows: int
    newest_event: Time | None


class Validation(BaseModel, extra="allow"):
    method: str
    as_of: Time | None = Field(None, description="On events, where the test window starts.")
    horizon_days: float | None = Field(None, description="The horizon that the metrics were measured on.")


class Promotion(BaseModel):
    promoted: bool
    reason: str


class VersionSummary(BaseModel):
    model: str
    version: int
    live: bool
    task: str
    algorithm: str
    dataset: str
    headline: str = Field(description="The metric that versions are compared on.")
    metrics: dict[str, Any] = Field(description="Measured on data that neither fitting nor selection saw.")
    baseline: dict[str, Any] = Field(description="A simple rule's metrics on the same rows.")
    promotion: Promotion = Field(description="What happened when training finished.")
    warnings: list[str]
    created_at: Time


class Version(VersionSummary):
    parameters: dict[str, Any] = Field(description="The training request, with its defaults filled in.")
    seed: int
    watermark: Watermark
    validation: Validation
    leaderboard: list[dict[str, Any]]
    details: dict[str, Any]
    inputs: dict[str, str] = Field(description="The fields of a row to score, with their types.")
    example: dict[str, Any] = Field(description="A row that scores.")
    checksum: str
    job_id: str


class Model(BaseModel):
    name: str
    live_version: int | None
    versions: list[VersionSummary] = Field(
        description="Newest first. In a list of models, only the live one."
    )
    created_at: Time


class Models(BaseModel):
    models: list[Model]


class LiveRequest(BaseModel):
    model_config = example(version=1)
    version: VersionNumber

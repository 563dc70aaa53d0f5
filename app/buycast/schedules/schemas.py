from pydantic import BaseModel, Field

from buycast.times import Time
from buycast.web.routing import example


class ScheduleRequest(BaseModel):
    model_config = example(every_hours=168)
    every_hours: float = Field(ge=0.001, le=24 * 366)


class Schedule(BaseModel):
    """Each run repeats the live version's training request under `promote: auto`."""

    model: str
    every_hours: float | None = Field(None, description="Null if the model is not retrained.")
    next_run_at: Time | None = None
    last_run_at: Time | None = None
    last_outcome: str | None = Field(None, description="The job that it submitted, or why it was skipped.")

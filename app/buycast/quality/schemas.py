from typing import Any

from pydantic import BaseModel, Field

from buycast.times import Time


class Drift(BaseModel):
    """Population stability indexes against training. Under 0.1 is steady, and over 0.25 is a real shift."""

    scores: float
    features: dict[str, float]


class VersionQuality(BaseModel):
    version: int
    live: bool
    as_of: Time | None = Field(description="On events, the moment whose scores were checked.")
    realised: dict[str, Any] | None = Field(
        description="Metrics on what then happened; null until that is known."
    )
    due: Time | None = Field(description="How far the events must reach before the first horizon has passed.")
    drift: Drift | None
    assessed_at: Time | None


class Quality(BaseModel):
    model: str
    versions: list[VersionQuality] = Field(description="Those that have been live, newest first.")

"""What a training job asks for, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from buycast_models.errors import DataError

if TYPE_CHECKING:
    from buycast_models.scorers.base import Model

# Told the share of the work done, from 0 to 1, and the stage in a few plain words.
Progress = Callable[[float, str], None]
ColumnName = Annotated[str, Field(min_length=1, max_length=512)]
ShortText = Annotated[str, Field(max_length=512)]
Int64 = Annotated[int, Field(ge=-(2**63), lt=2**63)]  # the most that stored JSON holds


def no_progress(share: float, stage: str) -> None:
    """For callers that show none."""


class Costs(BaseModel):
    """What each mistake costs, in any one unit. The threshold then minimises the expected cost."""

    model_config = ConfigDict(extra="forbid")
    false_positive: float = Field(gt=0, le=1e12)
    false_negative: float = Field(gt=0, le=1e12)


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    task: str = Field(description="What to predict.")
    algorithm: str = Field("auto", description="`auto`, or one of the task's named methods.")
    horizon_days: float | None = Field(
        None, ge=0.04, le=3650, description="On events, how far ahead to look. Each task has a default."
    )
    per: Literal["customer", "brand", "category", "item_id"] = Field(
        "customer", description="Predict for pairs of a customer and this."
    )
    top_share: float | None = Field(
        None, gt=0, lt=1, description="The share that counts as positive, by spend or by a numeric target."
    )
    target: ColumnName | None = Field(None, description="On a table, the label column.")
    positive: bool | Int64 | float | ShortText | None = Field(
        None, description="The target's positive value; by default the rarer of two."
    )
    ignore: list[ColumnName] = Field([], max_length=2000, description="Columns to leave out.")
    text_column: ColumnName | None = Field(None, description="The column that holds the post.")
    costs: Costs | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    options: dict[ShortText, Any] = Field({}, max_length=50, description="The algorithm's own settings.")

    def refuse(self, settings: Iterable[str], why: str) -> None:
        """Raise a DataError if one of these settings was given. `why` follows its name in the message."""
        for name in settings:
            if getattr(self, name) != Spec.model_fields[name].default:
                raise DataError(f"{name} {why}; leave it out")


@dataclass
class Trained:
    """A model refitted on all the data, and its report. Everything but `model` is JSON."""

    model: "Model"
    # Measured on data that neither fitting nor selection saw; `baseline` also has a `name`.
    metrics: dict[str, Any]
    baseline: dict[str, Any]
    # How they were measured: `method` and `rows`; on events also `as_of`, the test window's start in
    # microseconds, and `horizon_days`.
    validation: dict[str, Any]
    # A row for each candidate: `name`, `weight`, its validation figures, and a `note` if it was left out.
    leaderboard: list[dict[str, Any]]
    # `importance`, and whatever the method records: `convergence`, `screening`, `tgi_profile`, `layers`.
    details: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

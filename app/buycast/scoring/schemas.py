from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, InstanceOf, WithJsonSchema, model_validator

from buycast.datasets.schemas import Event, Receipt
from buycast.web.routing import MAX_ROWS, VersionNumber, example
from buycast_models.errors import DataError

# Rows times reasons and suggestions: each costs about a kilobyte until the reply is sent.
MAX_DETAILS = 200_000

# Checked by the model that scores it, and not copied on the way.
Row = Annotated[InstanceOf[dict], WithJsonSchema({"type": "object"})]
Moment = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
Reasons = Annotated[
    int, Field(ge=0, le=100, description="How many of the features that moved a score to give.")
]


class ScoreRequest(BaseModel):
    model_config = example(rows=[{"customer_id": "C000500"}], reasons=3)
    rows: list[Row] | None = Field(
        None,
        max_length=MAX_ROWS,
        description="Features by name, a post, or a `customer_id`; each may have an `as_of`.",
    )
    events: list[Event] | None = Field(
        None, max_length=MAX_ROWS, description="Added to the history for this call."
    )
    store: bool = Field(False, description="Also store `events`, which needs the `ingest` scope.")
    as_of: Moment | None = Field(None, description="By default the newest event, stored or sent.")
    version: VersionNumber | None = Field(None, description="By default the live one.")
    reasons: Reasons = 0
    suggestions: int | None = Field(
        None,
        ge=0,
        le=100,
        description="How many next items or counterparts to rank; 10 if a pair's row names none.",
    )

    @model_validator(mode="after")
    def _reply_fits(self) -> Self:
        each = self.reasons + (self.suggestions or 0)
        if each * MAX_ROWS > MAX_DETAILS and (asked := each * self._row_count()) > MAX_DETAILS:
            raise DataError(
                f"rows times reasons and suggestions is {asked:,}, over the limit of {MAX_DETAILS:,}; "
                "send fewer rows at a time"
            )
        return self

    def _row_count(self) -> int:
        if self.rows is not None:
            return len(self.rows)
        events = ({k.lower(): v for k, v in e.items()} for e in self.events or () if isinstance(e, dict))
        return len({str(event.get("customer_id") or event.get("anonymous_id")) for event in events})


class Reason(BaseModel):
    feature: str
    text: str
    direction: Literal["up", "down"]
    effect: float = Field(description="On the log-odds, against a typical row.")


class Score(BaseModel, extra="allow"):
    """Identifying fields of the row come back too."""

    probability: float | None = None
    label: bool | str | None = None
    percentile: float | None = None
    probabilities: dict[str, float] | None = None
    known: bool | None = Field(
        None, description="False for a customer with no history, who is scored as new."
    )
    reasons: list[Reason] | None = None
    suggestions: list[dict[str, Any]] | None = None


class ScoreReply(BaseModel):
    model: str
    version: int
    as_of: Moment | None
    scores: list[Score]
    stored: Receipt | None = None


class ExportQuery(BaseModel, extra="forbid"):
    format: Literal["csv", "parquet", "json"] = "csv"
    top: int | None = Field(None, ge=1, lt=2**31, description="Only this many rows.")
    top_share: float | None = Field(None, gt=0, le=1, description="Only this share of the rows.")
    min_probability: float | None = Field(None, ge=0, le=1)
    rank_by: str | None = Field(
        None, description="For a model with classes, the class whose probability ranks."
    )
    as_of: Moment | None = None
    version: VersionNumber | None = None
    reasons: Reasons = 0

"""What an upload may say about its file."""

from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, field_validator

EventField = Literal[
    "customer_id", "timestamp", "time_of_day", "event", "status", "item_id", "category", "brand",
    "order_id", "session_id", "event_id", "price", "quantity", "amount",
]  # fmt: skip


class ReadOptions(BaseModel):
    """How to read a file. Every option may be left out."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["events", "table"] | None = Field(
        None, description="By default, a file with a customer column and a time column holds events."
    )
    columns: dict[EventField, str | None] = Field(
        default_factory=dict,
        description="The column for an event field, where its name is unusual. Null leaves a field out.",
    )
    event_names: dict[str, str] = Field(
        default_factory=dict,
        max_length=1000,
        description='What the values of the event column mean, such as {"0": "view", "1": "purchase"}.',
    )
    timezone: str = Field("UTC", description="The zone of times without an offset, such as Europe/London.")
    day_first: bool | None = Field(
        None, description="Whether 01/02/2025 is the first of February. Needed only if no row settles it."
    )
    decimal_mark: Literal[".", ","] | None = Field(
        None, description="The mark before the decimals. Needed only if no row settles what 1,234 means."
    )
    encoding: str = Field("utf-8", description="The encoding of a text file, such as cp1252, utf-16 or gbk.")
    sheet: str | None = Field(None, description="The sheet to read, if several of a workbook hold data.")

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("must be the name of a time zone, such as Europe/London") from None
        return name

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "".encode(name)
        except (LookupError, ValueError):
            raise ValueError("must be the name of a text encoding, such as cp1252, utf-16 or gbk") from None
        return name

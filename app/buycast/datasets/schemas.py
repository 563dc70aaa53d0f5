from typing import Annotated, Any, Literal, Self

from fastapi import UploadFile
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, Json, WithJsonSchema

from buycast.datasets.service import StoredDataset
from buycast.reading.options import ReadOptions
from buycast.times import Time
from buycast.web.routing import MAX_ROWS, example
from buycast_models.ids import canonical_id

Kind = Literal["events", "table"]
_ID_SCHEMA = {"type": ["string", "number"]}
Identifier = Annotated[str, Field(min_length=1), BeforeValidator(canonical_id), WithJsonSchema(_ID_SCHEMA)]
Measure = Annotated[float | None, Field(ge=0, le=1e12)]

# Events are checked one by one, so that a bad one is reported and the rest are stored.
Event = Annotated[
    Any,
    WithJsonSchema(
        {
            "type": "object",
            "description": "Needs `timestamp`, and `customer_id` or `anonymous_id`. Both ids link the two.",
            "properties": {
                **dict.fromkeys(("customer_id", "anonymous_id", "event_id", "item_id"), _ID_SCHEMA),
                **dict.fromkeys(("category", "brand", "order_id", "session_id"), _ID_SCHEMA),
                "timestamp": {"type": "string", "format": "date-time"},
                "event": {"type": "string", "examples": ["view", "favorite", "cart", "purchase", "refund"]},
                **{name: {"type": "number"} for name in ("price", "quantity", "amount")},
            },
        }
    ),
]


class Upload(BaseModel, extra="forbid"):
    file: UploadFile = Field(description="CSV, xlsx, Parquet or JSON Lines, also gzipped.")
    options: Annotated[Json[ReadOptions], WithJsonSchema({"type": "string"})] = Field(
        default="{}",
        validate_default=True,
        description=f"JSON with any of: {', '.join(ReadOptions.model_fields)}.",
    )


class EventsRequest(BaseModel):
    model_config = example(
        events=[
            {"customer_id": "17850", "timestamp": "2025-05-11T09:55:16Z", "event": "view", "item_id": "mug"}
        ]
    )
    events: list[Event] = Field(max_length=MAX_ROWS)


class VisitorLink(BaseModel):
    model_config = ConfigDict(extra="forbid")
    anonymous_id: Identifier
    customer_id: Identifier
    timestamp: str | None = Field(None, description="When the visitor became known; by default, now.")


class LinksRequest(BaseModel):
    model_config = example(
        links=[{"anonymous_id": "c1f0", "customer_id": "17850", "timestamp": "2025-05-11T10:00:00Z"}]
    )
    links: list[VisitorLink] = Field(min_length=1, max_length=MAX_ROWS, fail_fast=True)


class LinksStored(BaseModel):
    changed: bool = Field(description="False if earlier links left nothing to add.")


class Item(BaseModel):
    model_config = ConfigDict(extra="forbid")
    item_id: Identifier
    brand: Identifier | None = None
    price: Measure = None
    comments: Measure = None
    sales: Measure = None
    preference: Measure = None


class ItemsRequest(BaseModel):
    model_config = example(items=[{"item_id": "mug", "brand": "Kiln", "price": 12.5, "comments": 31}])
    items: list[Item] = Field(min_length=1, max_length=MAX_ROWS, fail_fast=True)


class ItemsStored(BaseModel):
    items_stored: int


class Rejection(BaseModel):
    line: int | None = Field(None, description="In a file, from 1.")
    position: int | None = Field(None, description="In a list of events, from 0.")
    cause: str


class _Reading(BaseModel):
    kind: Kind
    layout: str | None = None
    columns: dict[str, str] = Field(
        {}, description="Of events, each field's column. Of a table, each column's type."
    )
    rows_read: int
    rows_rejected: int
    rejected: list[Rejection] = Field(description="The first rejected rows.")
    rejected_causes: dict[str, int]


class Receipt(_Reading):
    """Stored, duplicate and rejected rows add up to the rows read."""

    dataset: str
    rows_stored: int
    rows_duplicate: int
    rows_withdrawn: int = Field(0, description="Stored rows that were taken out because their order is void.")


class Preview(_Reading):
    """How the start of a file would be read."""

    rows: list[dict[str, Any]]


class Dataset(BaseModel):
    name: str
    kind: Kind
    rows: int
    first_event: Time | None = None
    last_event: Time | None = None
    counts: dict[str, int] | None = Field(
        None, description="The events of each kind, and those with each field."
    )
    columns: dict[str, str] | None = Field(None, description="A table's columns and their types.")
    created_at: Time
    updated_at: Time

    @classmethod
    def of(cls, stored: StoredDataset) -> Self:
        contents: dict[str, Any] = {"counts" if stored.kind == "events" else "columns": stored.contents}
        if stored.kind == "events" and stored.row_count:
            contents |= {"first_event": stored.first_time, "last_event": stored.last_time}
        times = {"created_at": stored.created_at, "updated_at": stored.updated_at}
        return cls.model_validate(
            {"name": stored.name, "kind": stored.kind, "rows": stored.row_count} | times | contents
        )


class Datasets(BaseModel):
    datasets: list[Dataset]


class Deleted(BaseModel):
    rows_deleted: int

"""A data frame of events as records."""

from collections.abc import Callable

import numpy as np
import polars as pl

from buycast_models.events.records import (
    EVENT,
    ID_FIELDS,
    NAMED_FIELDS,
    NUMBER_FIELDS,
    UNNAMED_KIND,
    EventBatch,
    complete,
    kind_of,
)
from buycast_models.ids import canonical_id, code_of


def encode_frame(frame: pl.DataFrame) -> EventBatch:
    """Encode columns named as the event fields. `timestamp` is a Datetime, taken as UTC if it has no zone."""
    events = np.zeros(frame.height, EVENT)
    events["time"] = frame["timestamp"].dt.epoch("us").to_numpy()
    events["kind"] = _codes(frame["event"], kind_of)[0] if "event" in frame else UNNAMED_KIND
    names: dict[int, str] = {}
    for field in ID_FIELDS:
        if field in frame:
            events[field], texts = _codes(frame[field], code_of)
            if field in NAMED_FIELDS:
                names |= texts
    for field in NUMBER_FIELDS:
        events[field] = frame[field].cast(pl.Float64).to_numpy() if field in frame else np.nan
    complete(events)
    customers, customer_ids = _codes(frame["customer_id"], code_of)
    return EventBatch(customers, events, customer_ids, names)


def _codes(column: pl.Series, code: Callable[[str], int]) -> tuple[np.ndarray, dict[int, str]]:
    """Each row's code, computed once for each distinct value, and the text behind each code."""
    column = column.cast(pl.String).fill_null("")
    distinct = column.unique()
    texts = [canonical_id(value) for value in distinct.to_list()]
    codes = [code(text) for text in texts]
    by_row = column.replace_strict(distinct, pl.Series(codes, dtype=pl.Int64), return_dtype=pl.Int64)
    return by_row.to_numpy(), {number: text for number, text in zip(codes, texts, strict=True) if text}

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

_ROWS_IN_CACHE = 4096


def encode_frame(frame: pl.DataFrame) -> EventBatch:
    """Encode columns named as the event fields. `timestamp` is a Datetime, taken as UTC if it has no zone."""
    columns = {"time": frame["timestamp"].dt.epoch("us").to_numpy()}
    if "event" in frame:
        columns["kind"] = _codes(frame["event"], kind_of, named=False)[0]
    names: dict[int, str] = {}
    for field in ID_FIELDS:
        if field in frame:
            columns[field], texts = _codes(frame[field], code_of, named=field in NAMED_FIELDS)
            names |= texts
    columns |= {field: frame[field].cast(pl.Float64).to_numpy() for field in NUMBER_FIELDS if field in frame}
    customers, customer_ids = _codes(frame["customer_id"], code_of, named=True)
    return EventBatch(customers, _records(columns, frame.height), customer_ids, names)


def _records(columns: dict[str, np.ndarray], rows: int) -> np.ndarray:
    """Each field is a pass over the records, so they are filled a part at a time that stays in the cache."""
    events = np.zeros(rows, EVENT)
    absent = {"kind": UNNAMED_KIND} | dict.fromkeys(NUMBER_FIELDS, np.nan)
    for start in range(0, rows, _ROWS_IN_CACHE):
        part = events[start : start + _ROWS_IN_CACHE]
        for field in absent.keys() | columns.keys():
            part[field] = columns[field][start : start + len(part)] if field in columns else absent[field]
        complete(part)
    return events


def _codes(column: pl.Series, code: Callable[[str], int], named: bool) -> tuple[np.ndarray, dict[int, str]]:
    """Each row's code, computed once for each distinct value, and if `named` the text behind each code."""
    column = column.cast(pl.String).fill_null("")
    distinct = column.unique()
    texts = [canonical_id(value) for value in distinct.to_list()]
    codes = [code(text) for text in texts]
    by_row = np.array(codes, np.int64)[column.cast(pl.Enum(distinct)).to_physical().to_numpy()]
    return by_row, {number: text for number, text in zip(codes, texts, strict=True) if text} if named else {}

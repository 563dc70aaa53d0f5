"""Ids that can be stored."""

import polars as pl

from buycast.reading.source import nulled
from buycast_models.ids import MAX_ID_LENGTH

_ROUNDED = r"^\d+(?:[.,]\d+)?[eE]\+\d+$"


def clean_ids(text: pl.Series, absent: list[str], faults: dict[str, pl.Series]) -> pl.Series:
    """Null for the `absent` words. Unusable ids are added to `faults`."""
    distinct = text.unique().drop_nulls()
    checks = {
        f"is longer than {MAX_ID_LENGTH} characters": distinct.str.len_chars() > MAX_ID_LENGTH,
        "holds a NUL character": distinct.str.contains("\0", literal=True),
        "has lost digits, as in 1.2E+18; export the column as text": distinct.str.contains(_ROUNDED),
    }
    for cause, faulty in checks.items():
        if faulty.any():
            faults[f"{text.name} {cause}"] = text.is_in(distinct.filter(faulty).implode())
    return nulled(text, text.is_in(absent)) if distinct.is_in(absent).any() else text

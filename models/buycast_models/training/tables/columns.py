"""Decide what each column of text cells is, and turn it into numbers or category codes."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from buycast_models.errors import DataError
from buycast_models.features.tables.cells import TRUTH, level_key
from buycast_models.features.tables.fields import GAP, Field, LevelField, NumberField
from buycast_models.tasks.tables import listed
from buycast_models.training.tables.identifiers import (
    EMAIL,
    is_code,
    is_customer_key,
    is_row_key,
    names_customer,
    names_row,
)

CUSTOMER, ROW, IGNORED = "it identifies the customer", "it identifies the row", "it is ignored"
_MOST_LEVELS = 100_000
_LONGEST_LEVEL = 200
_LONGEST_NAME = 64
# Trees compare in single precision, and variances must not overflow.
_LARGEST = 1e30


@dataclass
class Columns:
    fields: list[Field] = field(default_factory=list)
    values: dict[str, np.ndarray] = field(default_factory=dict)
    identifiers: list[str] = field(default_factory=list)
    # The column whose rows must stay together in a split.
    customer: str | None = None
    # Why each column that is no feature was left out.
    left_out: dict[str, str] = field(default_factory=dict)

    def explain(self, skipping: tuple[str, ...] = ()) -> str:
        return listed([f"{name} ({why})" for name, why in self.left_out.items() if why not in skipping])


def read_columns(frame: pl.DataFrame, ignore: list[str]) -> Columns:
    found = Columns()
    people: list[str] = []
    features: list[str] = []
    for column in frame:
        cells = column.drop_nulls()
        numbers = as_numbers(cells)
        if cells.is_empty():
            found.left_out[column.name] = "it is empty"
        elif names_customer(cells, numbers):
            people.append(column.name)
            found.identifiers.append(column.name)
            found.left_out[column.name] = CUSTOMER
        elif column.name in ignore:
            found.left_out[column.name] = IGNORED
        elif not names_row(cells, numbers):
            features.append(column.name)
        elif cells.str.len_chars().to_numpy().mean() > _LONGEST_NAME:
            found.left_out[column.name] = "it is free text"
        else:
            found.identifiers.append(column.name)
            found.left_out[column.name] = ROW if is_row_key(column.name) else "its values do not repeat"
    varied = [name for name in people or found.identifiers if frame[name].drop_nulls().n_unique() > 1]
    found.customer = max(varied, default=None, key=lambda name: _rank(frame[name]))
    private = pl.concat([frame[name].drop_nulls() for name in people] or [pl.Series(dtype=pl.String)])
    private = private.filter(as_numbers(private).is_null())
    for name in features:
        feature, values = _read_feature(frame[name], private)
        if np.array_equal(values, np.full_like(values, values[0])):
            found.left_out[name] = "it has one value"
        else:
            found.fields.append(feature)
            found.values[name] = values
    return found


def as_numbers(cells: pl.Series) -> pl.Series:
    """Null wherever a cell is no usable number."""
    numbers = cells.cast(pl.Float64, strict=False)
    return numbers.set((numbers.abs() > _LARGEST).fill_null(False), None)


def refuse_strays(cells: pl.Series, numbers: pl.Series, otherwise: str) -> None:
    strays = cells.filter(numbers.is_null()).drop_nulls()
    if len(strays):
        shown = ", ".join(f"{value!r:.40}" for value in strays.unique().sort().head(3))
        raise DataError(
            f"column {cells.name!r} holds numbers, but {len(strays)} of its {cells.count()} values cannot "
            f"be read as one: {shown}; correct or empty those cells, or {otherwise}"
        )


def count_levels(column: pl.Series) -> dict[str, tuple[str, int]]:
    """Each category's commonest spelling and its count of rows, by key, commonest first."""
    counts = column.drop_nulls().rename("cell").value_counts()
    levels: dict[str, tuple[str, int]] = {}
    for cell, count in counts.sort("count", "cell", descending=[True, False]).iter_rows():
        spelling, before = levels.get(key := level_key(cell), (cell, 0))
        levels[key] = (spelling, before + count)
    return dict(sorted(levels.items(), key=lambda item: (-item[1][1], item[0])))


def _rank(column: pl.Series) -> tuple[bool, int]:
    return is_customer_key(column.name), column.drop_nulls().n_unique()


def _read_feature(column: pl.Series, private: pl.Series) -> tuple[Field, np.ndarray]:
    numbers = as_numbers(column)
    if not _holds_numbers(column, numbers):
        return _read_levels(column, private)
    refuse_strays(column, numbers, "list it in ignore, or end its name in _code if it is a category")
    values = numbers.to_numpy() + 0.0
    present = values[~np.isnan(values)]
    typical = float(np.quantile(present, 0.5, method="lower"))
    return NumberField(column.name, typical, bool(np.isin(present, (0, 1)).all())), values


def _holds_numbers(column: pl.Series, numbers: pl.Series) -> bool:
    """Whether the column is meant to, which tells a typing error from a category such as `5+`."""
    if is_code(column.name) or column.str.contains(r"^0\d+$").sum() > column.count() / 100:
        return False
    strays = column.filter(numbers.is_null()).drop_nulls()
    if strays.is_empty():
        return True
    distinct = numbers.drop_nulls().n_unique()
    if distinct <= 2 and all(level_key(cell) in TRUTH for cell in column.drop_nulls().unique()):
        return False
    return len(strays) <= max(1, column.count() / 100) < numbers.count() or distinct >= max(
        15, 4 * strays.n_unique()
    )


def _read_levels(column: pl.Series, private: pl.Series) -> tuple[Field, np.ndarray]:
    counted = count_levels(column)
    if counted.keys() <= TRUTH.keys() and not is_code(column.name):
        feature = LevelField(column.name, "boolean", ["false", "true"], bool(TRUTH[next(iter(counted))]))
    else:
        # A value seen once teaches nothing, and no level may name a person.
        personal = set(private.filter(private.is_in(column.unique().implode())))
        levels = [
            level
            for level, count in counted.values()
            if count > 1
            and len(level) <= _LONGEST_LEVEL
            and level not in personal
            and not re.search(EMAIL, level)
        ]
        feature = LevelField(column.name, "text", levels[:_MOST_LEVELS], levels[0] if levels else None)
    cells = column.drop_nulls().unique()
    codes = pl.Series([feature.read(cell) for cell in cells], dtype=pl.Int32)
    return feature, column.replace_strict(cells, codes, default=GAP).to_numpy()

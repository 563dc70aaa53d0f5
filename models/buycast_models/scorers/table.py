"""A yes/no model over the rows of a table."""

from functools import cached_property
from typing import Any

import numpy as np

from buycast_models.artifact import stored
from buycast_models.features.tables.cells import level_key
from buycast_models.features.tables.encoding import Encoding
from buycast_models.features.tables.fields import FIRST_LEVEL, Field, Fields, NumberField, field_value
from buycast_models.scorers.base import RowModel, Rows
from buycast_models.scorers.decisions import Scores
from buycast_models.scorers.head import Head
from buycast_models.scorers.identifiers import identify


@stored("table_model")
class TableModel(RowModel):
    fields: Fields
    encoding: Encoding
    head: Head
    # Columns that name the row or the customer. They are no features, and come back with the score.
    identifiers: list[str]
    # The target's positive value, or the least positive number. Later rows are judged by the same rule.
    positive: str | float

    @property
    def inputs(self) -> dict[str, str]:
        return {field.name: field.kind for field in self.fields.fields}

    def example(self) -> dict[str, Any]:
        return dict(self.fields.typical)

    def matrix(self, rows: Rows) -> np.ndarray:
        return self.encoding.matrix(*self.fields.read(rows))

    def score(self, rows: Rows, reasons: int = 0) -> Scores:
        x = self.matrix(rows)
        scores = self.head.decision.scores(self.head.predictor.margin(x))
        if reasons:
            scores["reasons"] = self.head.reasons(
                x, reasons, lambda row, name: _describe(self._named[name], field_value(rows[row], name))
            )
        if self.identifiers and max(map(len, rows), default=0) > len(self.fields.fields):
            return identify(rows, self.identifiers) | scores
        return scores

    def drift(self, rows: Rows) -> dict[str, Any]:
        return self.head.drift(self.matrix(rows))

    @cached_property
    def _named(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields.fields}


def _describe(field: Field, value: object) -> str:
    if not level_key(value):
        return f"{field.name} is missing"
    if isinstance(field, NumberField):
        return f"{field.name} is {_short(field.read(value))}, typical {_short(field.typical)}"
    if field.kind == "boolean":
        return f"{field.name} is {field.levels[field.read(value) - FIRST_LEVEL]}"
    return f"{field.name} is {value!s:.80}" + (f", typical {field.typical}" if field.typical else "")


def _short(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"

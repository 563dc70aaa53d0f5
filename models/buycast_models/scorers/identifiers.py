"""Columns that name a row or a customer come back with its score."""

from collections.abc import Sequence

from buycast_models.errors import DataError
from buycast_models.features.tables.fields import field_value
from buycast_models.ids import canonical_id
from buycast_models.scorers.base import Rows
from buycast_models.scorers.decisions import Scores


def identify(rows: Rows, names: Sequence[str]) -> Scores:
    """Each of these columns that some row fills, as text, with None for the other rows."""
    ids: Scores = {}
    for name in names:
        texts: list[str | None] = []
        try:
            for row in rows:
                texts.append(canonical_id(field_value(row, name)) or None)
        except DataError as fault:
            raise DataError(f"rows[{len(texts)}].{name}: {fault}") from None
        if any(texts):
            ids[name] = texts
    return ids

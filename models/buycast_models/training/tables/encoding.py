"""Learn how categories become numbers: their positive rates, and with many levels also their counts."""

import numpy as np
from scipy.special import logit

from buycast_models.evaluation.examples import Examples
from buycast_models.features.tables.encoding import Encoding
from buycast_models.features.tables.fields import FIRST_LEVEL, GAP, UNSEEN, Fields, LevelField
from buycast_models.training.tables.rows import TableRows

_CROSS_FITS = 10
_FEW_LEVELS = 12


def fit_encoding(rows: TableRows, seed: int) -> tuple[Encoding, Examples]:
    """The encoding for new rows, and these rows as examples, with rates taken from other rows' labels."""
    typical = np.array([field.typical for field in rows.fields.numbers])
    fill = np.where(np.isnan(rows.numbers).any(axis=0), np.nan, typical)
    categories = list(zip(rows.fields.categories, rows.codes.T, strict=True))
    encoding = Encoding(fill, [_table(field, codes, rows) for field, codes in categories])
    examples = encode(encoding, rows)
    groups, part = column_groups(rows.fields), rows.deal(_CROSS_FITS, seed)
    for field, codes in categories:
        if _has_many_levels(field):
            shape = (_CROSS_FITS, FIRST_LEVEL + len(field.levels))
            totals = _totals(part * shape[1] + codes, rows, shape[0] * shape[1]).reshape(2, *shape)
            whole = totals.sum(axis=1)
            strength = _strength(whole)
            rates = np.array([_rates(whole - totals[:, k], strength) for k in range(_CROSS_FITS)])
            examples.x[:, groups[field.name][0]] = rates[part, codes]
    return encoding, examples


def encode(encoding: Encoding, rows: TableRows) -> Examples:
    return Examples(encoding.matrix(rows.numbers, rows.codes), rows.y, rows.weight)


def column_names(fields: Fields) -> list[str]:
    return [name for _, name in _columns(fields)]


def column_groups(fields: Fields) -> dict[str, list[int]]:
    """Each field's columns in the matrix."""
    groups: dict[str, list[int]] = {}
    for place, (field, _) in enumerate(_columns(fields)):
        groups.setdefault(field, []).append(place)
    return groups


def _columns(fields: Fields) -> list[tuple[str, str]]:
    columns = [(field.name, field.name) for field in fields.numbers]
    for field in fields.categories:
        suffixes = (" (rate)", " (count)") if _has_many_levels(field) else ("",)
        columns += [(field.name, field.name + suffix) for suffix in suffixes]
    return columns


def _has_many_levels(field: LevelField) -> bool:
    """Few levels are not cross-fitted: their rates would vary mostly by which labels were left out."""
    return len(field.levels) > _FEW_LEVELS


def _table(field: LevelField, codes: np.ndarray, rows: TableRows) -> np.ndarray:
    totals = _totals(codes, rows, FIRST_LEVEL + len(field.levels))
    if field.kind == "boolean":
        gap = np.nan if totals[0, GAP] else float(bool(field.typical))
        return np.array([[gap], [gap], [0.0], [1.0]])
    rates, counts = _rates(totals, _strength(totals)), totals[0]
    counts[UNSEEN] = 0
    return np.column_stack([rates, np.log1p(counts)] if _has_many_levels(field) else [rates])


def _totals(codes: np.ndarray, rows: TableRows, size: int) -> np.ndarray:
    """Each code's weight and positive weight."""
    return np.array([np.bincount(codes, rows.weight * v, size) for v in (1, rows.y)])


def _strength(totals: np.ndarray) -> float:
    """How many rows of the overall rate to add to each level: few where levels differ by more than chance.

    It is the moment estimate of a beta-binomial prior.
    """
    size, positives = totals[:, totals[0] > 0]
    rate = positives.sum() / size.sum()
    spread = ((positives - rate * size) ** 2 / size).sum() / (rate * (1 - rate))
    room = size.sum() - (size**2).sum() / size.sum() - (len(size) - 1)
    correlation = (spread - (len(size) - 1)) / max(room, 1)
    return float(np.clip(1 / max(correlation, 1e-9) - 1, 2, 20 / (rate * (1 - rate))))


def _rates(totals: np.ndarray, strength: float) -> np.ndarray:
    """Each level's log-odds above the overall rate's."""
    size, positives = totals
    rate = positives.sum() / size.sum()
    return logit((positives + strength * rate) / (size + strength)) - logit(rate)

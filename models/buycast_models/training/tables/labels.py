"""From a target column to yes and no."""

import numpy as np
import polars as pl

from buycast_models.errors import DataError
from buycast_models.features.tables.cells import TRUTH, level_key
from buycast_models.tasks.spec import Spec
from buycast_models.training.tables.columns import as_numbers, count_levels, refuse_strays


def choose_positive(target: pl.Series, spec: Spec) -> str | float:
    """The key of the positive value, or with `top_share` the least positive number. `target` has no gaps."""
    if spec.top_share is not None:
        return _least_of_top(target, spec.top_share)
    levels = count_levels(target)
    shown = ", ".join(f"{level!r:.40} ({count})" for level, count in list(levels.values())[:6])
    if len(levels) < 2:
        raise DataError(
            f"target {target.name!r} has one class only, {shown}, and training needs two; "
            "add rows with the other outcome"
        )
    if spec.positive is not None:
        wanted = level_key(spec.positive)
        if wanted in levels or any(_same(key, wanted) for key in levels):
            return wanted
        raise DataError(f"positive is {spec.positive!r:.80}, which no row has; {target.name!r} holds {shown}")
    if len(levels) > 2:
        raise DataError(
            f"target {target.name!r} has {len(levels)} values, such as {shown}, and needs two; name the "
            "positive one in positive, or set top_share if it is a number such as spend"
        )
    return min(sorted(levels, reverse=True), key=lambda key: levels[key][1])


def labels(target: pl.Series, positive: str | float) -> np.ndarray:
    if isinstance(positive, str):
        chosen = target.is_in([cell for cell in target.unique() if _same(level_key(cell), positive)])
    else:
        chosen = _amounts(target) >= positive
    return chosen.to_numpy().astype(np.int64)


def _same(key: str, other: str) -> bool:
    return TRUTH.get(key, key) == TRUTH.get(other, other)


def _amounts(target: pl.Series) -> pl.Series:
    numbers = as_numbers(target)
    refuse_strays(target, numbers, "leave top_share out and name the positive value in positive")
    return numbers


def _least_of_top(target: pl.Series, share: float) -> float:
    """Rows tied at the cut are negative, unless no row is above them."""
    amounts = _amounts(target).to_numpy()
    above = amounts[amounts > np.quantile(amounts, 1 - share)]
    return float(above.min() if len(above) else amounts.max())

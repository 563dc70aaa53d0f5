"""Which columns differ between the classes: an F-test of variances, then Student's or Welch's t-test."""

from typing import Any

import numpy as np
from scipy.special import fdtr
from scipy.stats import ttest_ind_from_stats

_LEVEL = 0.05


def screen(x: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    """The statistics of each column, and whether it is `kept`. If no column passes, all are kept."""
    (n1, mean1, var1), (n0, mean0, var0) = _moments(x[y == 1]), _moments(x[y == 0])
    # A constant or empty column gives NaN, which passes no test.
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        f = var1 / var0
        below = fdtr(n1 - 1, n0 - 1, f)
        f_p = 2 * np.minimum(below, 1 - below)
        welch = f_p < _LEVEL
        samples = mean1, np.sqrt(var1), n1, mean0, np.sqrt(var0), n0
        t, t_p = np.where(welch, *(ttest_ind_from_stats(*samples, equal_var=same) for same in (False, True)))
    significant = t_p < _LEVEL
    return {
        "positive_mean": np.where(n1, mean1, np.nan),
        "negative_mean": np.where(n0, mean0, np.nan),
        "positive_deviation": np.where(n1 > 1, np.sqrt(var1), np.nan),
        "negative_deviation": np.where(n0 > 1, np.sqrt(var0), np.nan),
        "f_statistic": f,
        "f_p_value": f_p,
        "test": np.where(welch, "welch", "student"),
        "t_statistic": t,
        "p_value": t_p,
        "significant": significant,
        "kept": significant | ~significant.any(),
    }


def as_rows(table: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    """A JSON row for each column of the data, whose position is its `feature`."""
    columns = {
        name: np.ma.masked_invalid(cells).tolist() if cells.dtype.kind == "f" else cells.tolist()
        for name, cells in table.items()
    }
    rows = zip(*columns.values(), strict=True)
    return [{"feature": i, **dict(zip(table, row, strict=True))} for i, row in enumerate(rows)]


def _moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's count, mean and sample variance, gaps aside. What is undefined is 0."""
    present = ~np.isnan(x)
    count = present.sum(axis=0)
    # Measured from the minimum, a constant column has a variance of exactly 0.
    low = np.nan_to_num(np.fmin.reduce(x, axis=0))
    apart = np.where(present, x - low, 0)
    mean = apart.sum(axis=0) / np.maximum(count, 1)
    apart -= mean
    apart *= present
    return count, low + mean, np.einsum("ij,ij->j", apart, apart) / np.maximum(count - 1, 1)

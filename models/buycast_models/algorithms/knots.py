"""Points that divide a column's values evenly, whatever its skew."""

import numpy as np


def place_knots(column: np.ndarray, count: int) -> np.ndarray:
    """From one to `count` rising values of the column. Its far tails lie outside them.

    A value counts by the square root of its rows, so a column of mostly zeros still has knots in the rest.

    >>> place_knots(np.array([0.0] * 25 + [1, 2, 4, 8, 16, 32, 64, np.nan]), 4).tolist()
    [0.0, 4.0, 64.0]
    """
    values, repeats = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(values) <= 2:
        return values if len(values) else np.zeros(1)
    shares = np.linspace(0.005, 0.995, count)
    return np.unique(np.quantile(values, shares, weights=np.sqrt(repeats), method="inverted_cdf"))

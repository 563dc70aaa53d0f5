"""Put columns on one scale, so that a distance means something."""

import numpy as np

from buycast_models.predictors.kernel import Scaling

_MOST_DEVIATIONS = 4


def moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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


def min_max(x: np.ndarray, columns: np.ndarray) -> Scaling:
    """Each column's range becomes 1. Centring it too leaves distances alone and steadies dot products."""
    low, high = _range(x)
    return _scaling(columns, low, high, moments(x)[1], high - low)


def standard(x: np.ndarray, columns: np.ndarray) -> Scaling:
    """Each column's deviation becomes 1, and far outliers are pulled in."""
    (low, high), (_, mean, variance) = _range(x), moments(x)
    reach = _MOST_DEVIATIONS * np.sqrt(variance)
    return _scaling(
        columns, np.maximum(low, mean - reach), np.minimum(high, mean + reach), mean, np.sqrt(variance)
    )


def _range(x: np.ndarray) -> np.ndarray:
    return np.nan_to_num([np.fmin.reduce(x, axis=0), np.fmax.reduce(x, axis=0)])


def _scaling(
    columns: np.ndarray, low: np.ndarray, high: np.ndarray, centre: np.ndarray, size: np.ndarray
) -> Scaling:
    factor = np.divide(1, size, out=np.zeros(len(size)), where=size > 1e-150)
    return Scaling(columns, low[columns], high[columns], centre[columns], factor[columns])

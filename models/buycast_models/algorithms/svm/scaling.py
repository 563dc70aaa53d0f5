"""Put columns on one scale, so that a distance means something."""

import numpy as np

from buycast_models.predictors.kernel import Scaling

_SHARES = np.linspace(0, 1, 17)


def fit_scaling(x: np.ndarray, columns: np.ndarray, name: str) -> Scaling:
    """`min_max` gives each column a range of 1. `robust` averages that with the value's rank, from 0 to 1,
    so that a long tail does not squeeze the other rows together.

    Columns are also centred, which leaves distances alone and steadies dot products.
    """
    ordered = x.T[columns]
    ordered.sort(axis=1)  # gaps go last
    last = np.maximum((~np.isnan(ordered)).sum(axis=1, keepdims=True) - 1, 0)
    knots = np.nan_to_num(np.take_along_axis(ordered, np.rint(last * _SHARES).astype(int), axis=1))
    span = knots[:, -1:] - knots[:, :1]
    levels = (knots - knots[:, :1]) / np.where(span > 0, span, 1)
    if name == "robust":
        tied = knots[:, :, None] == knots[:, None, :]
        levels = (levels + tied @ _SHARES / tied.sum(axis=2)) / 2
    # The largest and smallest values would pull the centre away from the bulk of the rows.
    return Scaling(columns, knots, levels - levels[:, 1:-1].mean(axis=1, keepdims=True))

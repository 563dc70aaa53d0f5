"""The probability from which a forecast says yes."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import logit

from buycast_models.predictors.base import sigmoid
from buycast_models.tasks.spec import Costs

_CUTS = 1000


def choose_threshold(
    y: np.ndarray, probability: np.ndarray, weight: np.ndarray, costs: Costs | None
) -> float:
    """The least expected cost if there are costs, and otherwise the best G-mean.

    On few rows the G-mean's peak is mostly luck. So each row's log-odds are blurred, as in a kernel
    density estimate, and less so as the rarer class grows.
    """
    if costs:
        return costs.false_positive / (costs.false_positive + costs.false_negative)
    rarer = max(1, min(y.sum(), len(y) - y.sum()))
    margin = logit(probability.clip(1e-9, 1 - 1e-9))
    cuts = np.linspace(margin.min() - 1e-6, margin.max() + 1e-6, _CUTS)
    blur = rarer**-0.2 * min(1, margin.std()) / (cuts[1] - cuts[0])
    yes, no = (
        gaussian_filter1d(np.histogram(margin, cuts, weights=weight * share)[0], max(blur, 1)).cumsum()
        for share in (y, 1 - y)
    )
    squared_g_mean = (yes[-1] - yes) * no
    best = np.flatnonzero(squared_g_mean >= (1 - 1e-12) * squared_g_mean.max())
    return float(sigmoid(cuts[1 + best[len(best) // 2]]))

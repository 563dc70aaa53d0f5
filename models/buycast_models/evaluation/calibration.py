"""From held-out margins to probabilities that mean what they say, and to a threshold."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize
from scipy.special import logit

from buycast_models.predictors.base import sigmoid
from buycast_models.tasks.spec import Costs

_CUTS = 1000


def fit_stack(
    margins: np.ndarray, y: np.ndarray, weight: np.ndarray, prior: np.ndarray, pull: float
) -> tuple[np.ndarray, float]:
    """Non-negative weights for the columns of `margins`, and an intercept, with the least log loss.

    `pull` draws the weights' proportions towards `prior`'s. With one column this is Platt scaling, whose
    softened labels keep the slope finite when the classes separate.
    """
    positives = y.sum()
    soft = np.where(y, (positives + 1) / (positives + 2), 1 / (weight[y == 0].sum() + 2))
    centre = np.average(margins, axis=0, weights=weight)
    centred, shares = margins - centre, prior / prior.sum()

    def loss(v: np.ndarray) -> tuple[float, np.ndarray]:
        z = centred @ v[:-1] + v[-1]
        error, apart = weight * (sigmoid(z) - soft), v[:-1] - shares * v[:-1].sum()
        slope = centred.T @ error + pull * (apart - shares @ apart)
        value = weight @ (np.logaddexp(0, z) - soft * z) + pull * (apart @ apart) / 2
        return value, np.append(slope, error.sum())

    # A floor above zero keeps the ranking when a short validation window shows no signal by chance.
    bounds = [(0.05 * share, None) if len(shares) == 1 else (0, None) for share in shares] + [(None, None)]
    best = minimize(loss, np.append(shares, 0), jac=True, bounds=bounds, method="L-BFGS-B").x
    weights = best[:-1] if best[:-1].sum() >= 0.05 else 0.05 * shares
    return weights, float(best[-1] - centre @ weights)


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

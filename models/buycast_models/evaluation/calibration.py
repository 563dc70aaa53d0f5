"""From held-out margins to probabilities that mean what they say, and to a threshold."""

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics import roc_curve

from buycast_models.predictors.base import sigmoid
from buycast_models.tasks.spec import Costs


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
    """The least expected cost if there are costs, and otherwise the best G-mean."""
    if costs:
        return costs.false_positive / (costs.false_positive + costs.false_negative)
    false_rate, true_rate, cuts = roc_curve(y, probability, sample_weight=weight, drop_intermediate=False)
    best = max(1, int(np.argmax(true_rate * (1 - false_rate))))
    return float(cuts[best : best + 2].mean())

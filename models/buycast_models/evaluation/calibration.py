"""From held-out margins to probabilities that mean what they say."""

import numpy as np
from scipy.optimize import minimize

from buycast_models.predictors.base import sigmoid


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

"""The BG/NBD model of buying until dropping out (Fader, Hardie and Lee, 2005, "Counting your customers")."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaln, digamma, gammaln

from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.columns import Columns

# A weak log-normal prior keeps the parameters finite when nobody has bought twice, or nobody drops out.
_USUAL = np.log([0.5, 30.0, 0.5, 3.0])
_PULL = 0.25


def fit_shape(buyers: np.ndarray) -> np.ndarray:
    """(r, alpha, a, b) from a row for each buyer: purchase occasions, and days since the last and the first.

    >>> r, alpha, a, b = fit_shape(np.array([[11, 5, 105], [10, 2, 100], [12, 0, 110]] * 50))
    >>> round(float(r / alpha), 1)  # orders a day
    0.1
    """
    rows, counts = np.unique(buyers, axis=0, return_counts=True)
    orders, last_age, span = rows.T
    x, active_span = orders - 1, span - last_age
    levels, level = np.unique(x, return_inverse=True)

    def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
        r, alpha, a, b = shape = np.exp(logs)
        before = b + np.maximum(x - 1, 0)
        log_span, log_active = np.log(alpha + span), np.log(alpha + active_span)
        stayed = -(r + x) * log_span
        either = np.logaddexp(stayed, np.where(x > 0, np.log(a / before) - (r + x) * log_active, -np.inf))
        alive = np.exp(stayed - either)
        gone = 1 - alive
        common = gammaln(r + levels) - gammaln(r) + r * np.log(alpha) + betaln(a, b + levels) - betaln(a, b)
        both = digamma(a + b) - digamma(a + b + levels)
        slopes = [
            (digamma(r + levels) - digamma(r))[level] + np.log(alpha) - alive * log_span - gone * log_active,
            r / alpha - (r + x) * (alive / (alpha + span) + gone / (alpha + active_span)),
            both[level] + gone / a,
            (both + digamma(b + levels) - digamma(b))[level] - gone / before,
        ]
        apart = logs - _USUAL
        value = _PULL * (apart @ apart) / 2 - (counts * (common[level] + either)).sum()
        return value, _PULL * apart - shape * (np.array(slopes) * counts).sum(axis=1)

    return np.exp(minimize(loss, _USUAL, jac=True, method="L-BFGS-B", bounds=[(-9, 12)] * 4).x)


def fit_bg_nbd(examples: Examples, forecasts: list[int]) -> Fitted:
    """BG/NBD as a candidate: its forecasts, which are these columns of the features, made into log-odds."""
    linear, details = fit_logistic(replace(examples, x=examples.x[:, forecasts]), penalty=1.0)
    return Columns(np.array(forecasts), linear), details

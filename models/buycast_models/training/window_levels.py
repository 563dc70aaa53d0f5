"""The level of a refitted model's probabilities: held to the latest real rate, and carried to the horizon."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import logit

from buycast_models.predictors.base import sigmoid
from buycast_models.training.window_survey import Census


def rate_of(censuses: Sequence[Census]) -> float:
    negatives, positives = sum(census.counts[0] for census in censuses) + np.full(2, 0.5)
    return positives / (negatives + positives)


def shift_to(rate: float, margin: np.ndarray, weight: np.ndarray | None = None) -> float:
    """What to add to the log-odds for their mean probability to be `rate`.

    >>> round(shift_to(0.5, np.array([1.0, 3.0])), 6)
    -2.0
    """
    bounds = logit(rate) - margin.max() - 1, logit(rate) - margin.min() + 1
    return brentq(lambda shift: np.average(sigmoid(margin + shift), weights=weight) - rate, *bounds)


def stretched(rate: float, whole: Sequence[Census], halves: Sequence[Census], horizon: int) -> float:
    """The rate over `horizon`, if each doubling of the window adds as much to the log-odds as the last did.

    `halves` are the first halves of the `whole` windows, over which `rate` is forecast.
    """
    length, half = whole[0].window.length, halves[0].window.length
    growth = (logit(rate_of(whole)) - logit(rate_of(halves))) / np.log(length / half)
    return float(sigmoid(logit(rate) + max(growth, 0) * np.log(horizon / length)).clip(max=0.999))

"""The level of a refitted model's probabilities: held to the latest real rate, and carried to the horizon."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import logit

from buycast_models.evaluation.calibration import fit_stack
from buycast_models.evaluation.examples import Examples
from buycast_models.events.log import EventLog
from buycast_models.predictors.base import sigmoid
from buycast_models.predictors.blend import Blend
from buycast_models.training.windows.outcomes import Question, Window
from buycast_models.training.windows.survey import Census, take_census
from buycast_models.training.windows.timeline import Timeline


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


def anchored(blend: Blend, recent: Examples, rate: float) -> Blend:
    """The blend with the real `rate` as its mean on `recent` examples, and no bolder than they allow.

    Validation calibrated models that had seen less data. Those are more timid, and stand further in the past.
    """
    margin = blend.margin(recent.x)
    slope = min(1.0, fit_stack(margin[:, None], recent.y, recent.weight, np.ones(1), 0.0)[0].item())
    shift = shift_to(rate, slope * margin, recent.weight)
    return Blend(blend.parts, [slope * weight for weight in blend.weights], slope * blend.intercept + shift)


def stretched(
    rate: float, length: int, horizon: int, log: EventLog, timeline: Timeline, question: Question
) -> float:
    """The rate over `horizon`, from the `rate` over the shorter `length`.

    The log-odds grow as they did between that length and the longest windows that the history holds. Beyond
    those, each doubling adds as much as the last one did.
    """
    longest = min(horizon, timeline.span * 2 // 3)
    cutoffs = [window.cutoff for window in timeline.windows(longest)]
    windows = [Window(cutoff, each) for cutoff in cutoffs for each in (length, longest // 2, longest)]
    censuses = take_census(log, question, windows)
    short, half, whole = (logit(rate_of(censuses[start::3])) for start in range(3))
    growth = max(whole - short, 0) + max(whole - half, 0) * np.log2(horizon / longest)
    return min(float(sigmoid(logit(rate) + growth)), 0.999)

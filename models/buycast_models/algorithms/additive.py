"""Logistic regression on a curve for each column (Hastie and Tibshirani, 1986)."""

import numpy as np
from scipy.special import logit

from buycast_models.algorithms.knots import place_knots
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.base import sigmoid
from buycast_models.predictors.curves import Curves

_ROUNDS = 12
# The prior variances that the search starts from.
_LINE_VARIANCE, _BEND_VARIANCE = 0.1, 0.02


def fit_additive(examples: Examples, knots: int = 10) -> Fitted:
    """A curve is a straight line plus bends. The evidence sets their penalties (MacKay, 1992), so a column
    bends only as far as the data shows, with no inner folds.

    >>> x = np.linspace(-1, 1, 200)[:, None]
    >>> curves, _ = fit_additive(Examples(x, 1 * (abs(x[:, 0]) < 0.5), np.ones(200)))
    >>> (curves.margin(np.array([[-0.9], [0.0], [0.9]])) > 0).tolist()
    [False, True, False]
    """
    places = [place_knots(column, knots) for column in examples.x.T]
    shapes = [_shapes(column, at) for column, at in zip(examples.x.T, places, strict=True)]
    terms = [
        np.where(np.isnan(column), shape[-1], np.interp(column, at, shape[:-1]))
        for column, at, own in zip(examples.x.T, places, shapes, strict=True)
        for shape in own
    ]
    design = np.array([*terms, np.ones(len(examples))]).T
    del terms
    owner = np.repeat(range(len(shapes)), [len(own) for own in shapes])
    weights = _solve(design, examples, owner)
    heights = [weights[:-1][owner == column] @ own for column, own in enumerate(shapes)]

    def padded(rows: list[np.ndarray]) -> np.ndarray:
        return np.array([np.pad(row, (0, knots - len(row)), mode="edge") for row in rows])

    gaps = np.array([row[-1] for row in heights])
    return Curves(padded(places), padded([row[:-1] for row in heights]), gaps, float(weights[-1])), {}


def _shapes(column: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A row for each shape, the line first: its centred heights at the knots, then its height at a gap."""
    present = column[~np.isnan(column)].clip(knots[0], knots[-1])
    rise = (knots - knots[0]) / (np.ptp(knots) or 1)
    if len(knots) > 2:
        steps = np.triu(np.ones((len(knots) - 1, len(knots))), 1)
        shapes = np.vstack([rise / np.interp(present, knots, rise).std(), steps])
    else:
        shapes = 2 * rise[None]
    if len(knots) > 1:
        shapes -= [[np.interp(present, knots, shape).mean()] for shape in shapes]
    shapes = np.pad(shapes, ((0, 0), (0, 1)))
    if len(present) < len(column):
        shapes = np.vstack([shapes, np.append(np.zeros(len(knots)), 2)])
    return shapes


def _solve(design: np.ndarray, examples: Examples, owner: np.ndarray) -> np.ndarray:
    """Newton steps on the weights, in turn with updates of their prior variances. The intercept is last."""
    y, weight = examples.y, examples.weight
    is_line = np.diff(owner, prepend=-1) > 0
    variance = np.where(is_line, _LINE_VARIANCE, _BEND_VARIANCE)
    weights = np.append(np.zeros(len(owner)), logit(np.average(y, weights=weight)))

    def loss(at: np.ndarray, penalty: np.ndarray) -> float:
        margin = design @ at
        return weight @ (np.logaddexp(0, margin) - y * margin) + penalty @ at**2 / 2

    for _ in range(_ROUNDS):
        penalty = np.append(1 / variance, 1e-6)
        probability = sigmoid(design @ weights)
        scaled = design * np.sqrt(weight * probability * (1 - probability))[:, None]
        covariance = np.linalg.inv(scaled.T @ scaled + np.diag(penalty))
        step = covariance @ (design.T @ (weight * (y - probability)) - penalty * weights)
        before = loss(weights, penalty)
        while loss(weights + step, penalty) > before:
            step /= 2
        weights += step

        # A variance is the squared weights over how many of them the data determines. The lines share one;
        # each column's bends have their own, drawn towards that of all bends.
        squares, determined = weights[:-1] ** 2, (1 - penalty * covariance.diagonal())[:-1]
        lines = (squares @ is_line + _LINE_VARIANCE) / (determined @ is_line + 1)
        bends = (squares @ ~is_line + _BEND_VARIANCE) / (determined @ ~is_line + 1)
        own = (np.bincount(owner, squares * ~is_line) + bends) / (
            np.bincount(owner, determined * ~is_line) + 1
        )
        variance = np.where(is_line, lines, own[owner])
    return weights

"""Logistic regression on very wide, sparse rows, for two classes or a hundred.

Solved by stochastic dual coordinate ascent (Shalev-Shwartz and Zhang, 2013). It takes a few passes where
scikit-learn's solvers take hundreds, and folds share one copy of the rows.
"""

import numpy as np

from buycast_models.compiled import kernel
from buycast_models.features.posts.sparse import SparseRows
from buycast_models.predictors.sparse_linear import SparseLinear, add_row, places_of

_MOST_PASSES = 30
# The mean duality gap at which to stop, in units of log loss.
_TOLERANCE = 2e-3
_INTERCEPT_VARIANCE = 0.25


def fit_sparse_softmax(
    x: SparseRows, y: np.ndarray, classes: int, columns: np.ndarray, variances: np.ndarray, seed: int
) -> SparseLinear:
    """Fit on these columns, whose weights have a normal prior with these variances.

    Rare classes weigh more in the fit, by the root of their rarity, and the intercepts then undo that.

    >>> x, y = SparseRows.of(np.eye(3).repeat(9, axis=0)), np.arange(3).repeat(9)
    >>> model = fit_sparse_softmax(x, y, 3, np.arange(3), np.ones(3), seed=0)
    >>> model.margin(SparseRows.of(np.eye(3))).argmax(axis=1).tolist()
    [0, 1, 2]
    """
    emphasis = np.bincount(y, minlength=classes).clip(1) ** -0.5
    emphasis /= emphasis[y].mean()
    weights, intercepts = np.zeros((len(columns), classes), np.float32), np.zeros(classes, np.float32)
    prior = places_of(columns, x.width), variances.astype(np.float32)
    duals, rng = np.eye(classes)[y], np.random.default_rng(seed)
    for _ in range(_MOST_PASSES):
        gap = _ascend(*x.arrays, *prior, rng.permutation(len(y)), emphasis[y], duals, weights, intercepts)
        if gap < _TOLERANCE:
            break
    return SparseLinear(x.width, columns.astype(np.int32), weights, intercepts - np.log(emphasis))


@kernel
def _ascend(
    starts: np.ndarray,
    ends: np.ndarray,
    all_columns: np.ndarray,
    all_values: np.ndarray,
    places: np.ndarray,
    variances: np.ndarray,
    order: np.ndarray,
    emphasis: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
    intercepts: np.ndarray,
) -> float:
    """One pass. The weights stay the sum over rows of variance x value x (label - dual)."""
    classes = len(intercepts)
    move, gap = np.empty(classes, np.float32), 0.0
    for row in order:
        columns, values = all_columns[starts[row] : ends[row]], all_values[starts[row] : ends[row]]
        logits, length = intercepts.copy(), _INTERCEPT_VARIANCE
        add_row(columns, values, places, weights, logits)
        for at in range(len(columns)):
            if places[columns[at]] >= 0:
                length += variances[places[columns[at]]] * values[at] ** 2
        gap += _step(logits, duals[row], emphasis[row] * length, move)
        for k in range(classes):
            move[k] *= emphasis[row]
            intercepts[k] -= _INTERCEPT_VARIANCE * move[k]
        for at in range(len(columns)):
            place = places[columns[at]]
            if place >= 0:
                own, value = weights[place], values[at] * variances[place]
                for k in range(classes):
                    own[k] -= value * move[k]
    return gap / len(order)


@kernel
def _step(logits: np.ndarray, dual: np.ndarray, length: float, move: np.ndarray) -> float:
    """Move a row's dual towards its probabilities, as far as pays. Returns the gap between them before."""
    top, total = -np.inf, 0.0
    for logit in logits:
        top = max(top, logit)
    for logit in logits:
        total += np.exp(logit - top)
    towards = np.empty(len(dual))
    gap = pull = stiffness = 0.0
    for k in range(len(dual)):
        towards[k] = np.exp(logits[k] - top) / total - dual[k]
        gap += dual[k] * (np.log(dual[k] * total + 1e-300) - logits[k] + top)
        pull += towards[k] * logits[k]
        stiffness += length * towards[k] ** 2
    # The best step is at least 1 / (1 + length), and is found by halving its logarithm's range.
    low, high = 1 / (1 + length), 1.0
    for _ in range(4):
        step = np.sqrt(low * high)
        slope = pull - step * stiffness
        for k in range(len(dual)):
            slope -= towards[k] * np.log(dual[k] + step * towards[k] + 1e-300)
        low, high = (step, high) if slope > 0 else (low, step)
    for k in range(len(dual)):
        move[k] = low * towards[k]
        dual[k] += low * towards[k]
    return gap

"""The exact SVM with a cost for each row, by sequential minimal optimization (Fan, Chen and Lin, 2005).

A row whose cost is 0 takes no part and still gets its margin, so all folds share one kernel matrix.
"""

import numpy as np

from buycast_models.compiled import kernel, subroutine

# A search for the largest of some floats does not vectorise, and one over integers does. Positive floats are
# ordered as their bits are, so each candidate is its float's bits with its row number in the lowest ones.
MOST_ROWS = 2048
_ROW = MOST_ROWS - 1
_TOLERANCE = 1e-3
_ZERO, _FLAT, _BARRED = np.float32(0), np.float32(1e-6), np.float32(1e30)


def solve(
    gram: np.ndarray, y: np.ndarray, costs: np.ndarray, steps_per_row: int = 1000
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row of `costs`, a machine's signed weights, its intercept and its margin on every row.

    `gram` is the kernel matrix in float32, of at most MOST_ROWS rows, and `y` holds 0 and 1. Only a high
    cost on overlapping classes runs out of steps, and the solution so far is then used.
    """
    weights, intercepts, margins = np.zeros(costs.shape), np.empty(len(costs)), np.empty(costs.shape)
    _solve_each(gram, y, costs, steps_per_row * len(y), weights, intercepts, margins)
    return weights, intercepts, margins


@kernel
def _solve_each(
    gram: np.ndarray,
    y: np.ndarray,
    costs: np.ndarray,
    steps: int,
    weights: np.ndarray,
    intercepts: np.ndarray,
    margins: np.ndarray,
) -> None:
    n = len(y)
    # `error` is the label less the margin without intercept. The bars are 0 where a weight may move that way.
    error, diagonal = np.empty(n, np.float32), np.empty(n, np.float32)
    up_bar, down_bar = np.empty(n, np.float32), np.empty(n, np.float32)
    for machine in range(len(costs)):
        cost, weight = costs[machine], weights[machine]
        for t in range(n):
            error[t], diagonal[t] = 2 * y[t] - 1, gram[t, t]
            _set_bars(t, y, cost, weight, up_bar, down_bar)
        _descend(gram, diagonal, y, cost, steps, weight, error, up_bar, down_bar)
        top, bottom = -np.inf, np.inf
        for t in range(n):
            top, bottom = max(top, error[t] - up_bar[t]), min(bottom, error[t] + down_bar[t])
        intercepts[machine] = (top + bottom) / 2
        for t in range(n):
            margins[machine, t] = 2 * y[t] - 1 - error[t] + intercepts[machine]


@subroutine
def _descend(
    gram: np.ndarray,
    diagonal: np.ndarray,
    y: np.ndarray,
    cost: np.ndarray,
    steps: int,
    weight: np.ndarray,
    error: np.ndarray,
    up_bar: np.ndarray,
    down_bar: np.ndarray,
) -> None:
    n = len(y)
    i = j = np.int64(0)
    step, floor = 0.0, np.float32(-1)
    for _ in range(steps):
        # Apply the last step, and find the row that most wants a higher weight. Errors are measured from just
        # below the last partner's, which is near the top, so that few bits tell the leaders apart.
        best, moved = np.int32(0), np.float32(step)
        for t in range(n):
            error[t] -= moved * (gram[i, t] - gram[j, t])
            best = max(best, _key(error[t] - floor - up_bar[t], t))
        # Its partner is the row that gives the largest fall of the objective.
        i = np.int64(best & _ROW)
        best, widest, top, own = np.int32(0), np.int32(0), error[i], diagonal[i]
        for t in range(n):
            gap = top - error[t] - down_bar[t]
            curvature = own + diagonal[t] - gram[i, t] - gram[i, t]
            best = max(best, _key(gap * abs(gap) / (curvature if curvature > _FLAT else _FLAT), t))
            widest = max(widest, np.float32(gap).view(np.int32))
        if np.int32(widest).view(np.float32) < _TOLERANCE:
            return
        j = np.int64(best & _ROW)
        curvature = max(own + diagonal[j] - 2 * gram[i, j], _FLAT)
        room = min(y[i] * cost[i] - weight[i], weight[j] - (y[j] - 1) * cost[j])
        step = min((top - error[j]) / curvature, room)
        floor = np.float32(error[j] - step * (gram[i, j] - diagonal[j]) - _TOLERANCE)
        weight[i] += step
        weight[j] -= step
        _set_bars(i, y, cost, weight, up_bar, down_bar)
        _set_bars(j, y, cost, weight, up_bar, down_bar)


@kernel
def _key(value: np.float32, row: int) -> np.int32:
    return np.int32(np.float32(value).view(np.int32) & ~_ROW | row)


@subroutine
def _set_bars(
    t: int, y: np.ndarray, cost: np.ndarray, weight: np.ndarray, up_bar: np.ndarray, down_bar: np.ndarray
) -> None:
    slack = 1e-12 * cost[t]
    up_bar[t] = _ZERO if weight[t] < y[t] * cost[t] - slack else _BARRED
    down_bar[t] = _ZERO if weight[t] > (y[t] - 1) * cost[t] + slack else _BARRED

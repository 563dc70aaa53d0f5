"""The smooth SVM (Lee and Mangasarian, 2001), solved by Newton's method with Armijo steps."""

import numpy as np

_SMOOTHING = 5.0
_MOST_STEPS = 50
_TOLERANCE = 1e-5
_ROWS_AT_ONCE = 4096


def solve_smooth(
    features: np.ndarray, y: np.ndarray, cost: np.ndarray, squared: bool = True
) -> tuple[np.ndarray, float]:
    """The weights and intercept v that minimise sum(cost * loss) + v.v / 2.

    With P a smooth hinge on a row's shortfall from the margin, the loss is P^2 / 2, or P if not `squared`.
    """
    sign = 2.0 * y - 1
    v, shortfall = np.zeros(features.shape[1] + 1), np.ones(len(y))
    loss, slope, curvature = _loss(shortfall, squared)
    value = cost @ loss
    for _ in range(_MOST_STEPS):
        pull = cost * slope * sign
        descent = np.append(pull @ features, pull.sum()) - v
        direction = np.linalg.solve(_hessian(features, cost * curvature), descent)
        promised = descent @ direction
        change = sign * (features @ direction[:-1] + direction[-1])
        for step in 0.5 ** np.arange(30):
            loss, slope, curvature = _loss(shortfall - step * change, squared)
            moved = v + step * direction
            if (reached := cost @ loss + moved @ moved / 2) <= value - 0.1 * step * promised:
                break
        v, shortfall, value = moved, shortfall - step * change, reached
        if promised < _TOLERANCE * value:
            break
    return v[:-1], float(v[-1])


def _loss(shortfall: np.ndarray, squared: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The loss of each row, with its first and second derivatives."""
    tail = np.exp(-_SMOOTHING * np.minimum(np.abs(shortfall), 8))
    hinge = np.maximum(shortfall, 0) + np.log1p(tail) / _SMOOTHING
    slope = np.where(shortfall > 0, 1, tail) / (1 + tail)
    bend = _SMOOTHING * tail / (1 + tail) ** 2
    return (hinge**2 / 2, hinge * slope, slope**2 + hinge * bend) if squared else (hinge, slope, bend)


def _hessian(features: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    hessian = np.eye(features.shape[1] + 1)
    for start in range(0, len(features), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = features[rows] * np.sqrt(curvature[rows, None])
        hessian[:-1, :-1] += block.T @ block
    hessian[-1, :-1] = hessian[:-1, -1] = curvature @ features
    hessian[-1, -1] += curvature.sum()
    return hessian

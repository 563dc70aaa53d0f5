import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel


@stored("linear")
class Linear:
    """A linear model. Inputs are held to the range seen in training, and a gap takes the value in `fill`."""

    weights: np.ndarray  # (outputs, features)
    intercepts: np.ndarray
    fill: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def margin(self, x: np.ndarray) -> np.ndarray:
        out = _margin(x, self.weights, self.intercepts, self.fill, self.low, self.high)
        return out[:, 0] if len(self.intercepts) == 1 else out


@kernel
def _margin(
    x: np.ndarray,
    weights: np.ndarray,
    intercepts: np.ndarray,
    fill: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> np.ndarray:
    out = np.empty((len(x), len(intercepts)))
    for row in range(len(x)):
        for output in range(len(intercepts)):
            total = intercepts[output]
            for j in range(x.shape[1]):
                value = x[row, j]
                total += weights[output, j] * (
                    fill[j] if np.isnan(value) else min(max(value, low[j]), high[j])
                )
            out[row, output] = total
    return out

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel


@stored("network")
class Network:
    """Dense layers with ReLU between them; the last layer gives the logits.

    Inputs are held to the range seen in training, and a gap takes the value in `fill`. Any scaling of the
    inputs is folded into the first layer.
    """

    weights: list[np.ndarray]  # (inputs, outputs) for each layer
    intercepts: list[np.ndarray]
    fill: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def margin(self, x: np.ndarray) -> np.ndarray:
        out = _bounded(x, self.fill, self.low, self.high)
        for layer, (weights, intercepts) in enumerate(zip(self.weights, self.intercepts, strict=True)):
            out = _layer(out, weights, intercepts, layer > 0)
        return out[:, 0] if out.shape[1] == 1 else out


@kernel
def _bounded(x: np.ndarray, fill: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    out = np.empty(x.shape)
    for row in range(len(x)):
        for j in range(x.shape[1]):
            out[row, j] = fill[j] if np.isnan(x[row, j]) else min(max(x[row, j], low[j]), high[j])
    return out


@kernel
def _layer(x: np.ndarray, weights: np.ndarray, intercepts: np.ndarray, rectify: bool) -> np.ndarray:
    """Not BLAS, whose rounding depends on how many rows are scored together."""
    out = np.empty((len(x), len(intercepts)))
    for row in range(len(x)):
        total = out[row]
        for output in range(len(total)):
            total[output] = intercepts[output]
        for j in range(x.shape[1]):
            value = x[row, j]
            if value > 0 or not rectify:
                for output in range(len(total)):
                    total[output] += value * weights[j, output]
    return out

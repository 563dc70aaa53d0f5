import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.predictors.base import Predictor


@stored("blend")
class Blend:
    """A weighted sum of margins. With one part, it is a calibration of that part."""

    parts: list[Predictor]
    weights: list[float]
    intercept: float | np.ndarray = 0.0

    def margin(self, x: np.ndarray) -> np.ndarray:
        margins = [part.margin(x) for part in self.parts]
        total = np.empty(margins[0].shape)
        total[...] = self.intercept
        for place, weight in enumerate(self.weights):
            _add(total, weight, margins[place])
        return total


@kernel
def _add(total: np.ndarray, weight: float, margin: np.ndarray) -> None:
    for place in range(total.size):
        total.flat[place] += weight * margin.flat[place]

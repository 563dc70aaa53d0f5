import numpy as np

from buycast_models.artifact import stored
from buycast_models.predictors.base import Predictor


@stored("blend")
class Blend:
    """A weighted sum of margins. With one part, it is a calibration of that part."""

    parts: list[Predictor]
    weights: list[float]
    intercept: float | np.ndarray = 0.0

    def margin(self, x: np.ndarray) -> np.ndarray:
        total = self.weights[0] * self.parts[0].margin(x) + self.intercept
        for weight, part in zip(self.weights[1:], self.parts[1:], strict=True):
            total += weight * part.margin(x)
        return total

import numpy as np

from buycast_models.artifact import stored
from buycast_models.predictors.base import Predictor


@stored("switch")
class Switch:
    """One predictor for the rows that have a count in `column`, and another for those where it is zero."""

    column: int
    usual: Predictor
    otherwise: Predictor

    def margin(self, x: np.ndarray) -> np.ndarray:
        counts = x[:, self.column]
        if np.count_nonzero(counts) == len(x):
            return self.usual.margin(x)
        margin = self.otherwise.margin(x)
        if counts.any():
            margin[counts != 0] = self.usual.margin(x[counts != 0])
        return margin


@stored("constant")
class Constant:
    value: float

    def margin(self, x: np.ndarray) -> np.ndarray:
        return np.full(len(x), self.value)

"""Layers of learners, in which each layer sees the features and the last layer's probability."""

import numpy as np

from buycast_models.artifact import stored
from buycast_models.predictors.base import Predictor, sigmoid
from buycast_models.predictors.forest import log_odds

_FLOOR = 1e-9


def mean_log_odds(chances: list[np.ndarray]) -> np.ndarray:
    return log_odds(sum(chances[1:], chances[0]) / len(chances), _FLOOR, 0.0)


def next_input(x: np.ndarray, scale: np.ndarray, chance: np.ndarray) -> np.ndarray:
    out = np.empty((len(x), len(scale) + 1))
    np.multiply(x, scale, out=out[:, :-1])
    out[:, -1] = chance
    return out


@stored("vote")
class Vote:
    """The mean of the parts' probabilities."""

    parts: list[Predictor]

    def margin(self, x: np.ndarray) -> np.ndarray:
        return mean_log_odds([sigmoid(part.margin(x)) for part in self.parts])


@stored("stack")
class Stack:
    """A model of the parts' margins."""

    parts: list[Predictor]
    meta: Predictor

    def margin(self, x: np.ndarray) -> np.ndarray:
        return self.meta.margin(np.column_stack([part.margin(x) for part in self.parts]))


@stored("cascade")
class Cascade:
    """The mean of the layers' probabilities. Each layer but the first has a scale for the features."""

    layers: list[Predictor]
    scales: list[np.ndarray]

    def margin(self, x: np.ndarray) -> np.ndarray:
        chances = [sigmoid(self.layers[0].margin(x))]
        for layer, scale in zip(self.layers[1:], self.scales, strict=True):
            chances.append(sigmoid(layer.margin(next_input(x, scale, chances[-1]))))
        return mean_log_odds(chances)

"""Logits from the vectors of a post's tokens."""

import numpy as np

from buycast_models.artifact import stored
from buycast_models.features.posts.tokens import Tokens
from buycast_models.predictors.linear import Linear


@stored("token_mean")
class TokenMean:
    linear: Linear

    def margin(self, x: Tokens) -> np.ndarray:
        return self.linear.margin(x.means)


@stored("token_network")
class TokenNetwork:
    """Each detector takes its strongest response to any token, or zero, and the classes weigh those."""

    detectors: np.ndarray  # (width of a vector, detectors)
    thresholds: np.ndarray
    weights: np.ndarray  # (detectors, classes)
    intercepts: np.ndarray

    def margin(self, x: Tokens) -> np.ndarray:
        # Post by post, because BLAS rounds differently with the number of rows.
        return np.array([self._logits(vectors) for vectors in x.vectors], np.float64)

    def _logits(self, vectors: np.ndarray) -> np.ndarray:
        strongest = (vectors.astype(np.float32) @ self.detectors).max(axis=0)
        return np.maximum(strongest - self.thresholds, 0) @ self.weights + self.intercepts

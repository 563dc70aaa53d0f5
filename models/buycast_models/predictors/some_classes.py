import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.predictors.base import Predictor


@stored("some_classes")
class SomeClasses:
    """A predictor of the classes that training saw, answering with log probabilities for all `size`."""

    predictor: Predictor
    seen: np.ndarray
    size: int
    unseen: float  # the log probability of each other class

    def margin(self, x: np.ndarray) -> np.ndarray:
        margin = self.predictor.margin(x)
        return _widen(
            margin.reshape(-1, 1) if margin.ndim == 1 else margin, self.seen, self.size, self.unseen
        )


@kernel
def _widen(margin: np.ndarray, seen: np.ndarray, size: int, unseen: float) -> np.ndarray:
    out = np.full((len(margin), size), unseen)
    for row in range(len(margin)):
        # Two classes come as the log-odds of the second alone.
        first = len(seen) - margin.shape[1]
        total = 0.0 if first else -np.inf
        for logit in margin[row]:
            total = np.logaddexp(total, logit)
        for n in range(len(seen)):
            out[row, seen[n]] = (margin[row, n - first] if n >= first else 0.0) - total
    return out

import numpy as np

from buycast_models.algorithms.base import YesNoClassifier, estimator
from buycast_models.algorithms.svm.fitness import BALANCED

# Settings are chosen on a sample of this size, and the final machine is fitted on one of that size.
TUNING_ROWS = 1000
MOST_ROWS = 100_000


@estimator
class TunedClassifier(YesNoClassifier):
    """A kernel method. Under a fitness that balances the classes, `predict` says yes above the base rate."""

    optimizer: str = "grey_wolf"
    kernel: str = "rbf"
    scaling: str = "robust"
    population: int = 20
    iterations: int = 10
    folds: int = 5
    fitness: str = "g_mean"

    def _cut(self, y: np.ndarray) -> float:
        return float(np.log(y.sum() / (len(y) - y.sum()))) if self.fitness in BALANCED else 0.0

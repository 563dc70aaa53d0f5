from typing import Any

import numpy as np

from buycast_models.algorithms.base import YesNoClassifier
from buycast_models.algorithms.svm.fitness import BALANCED

# Settings are chosen on a sample of this size, and the final machine is fitted on one of that size.
TUNING_ROWS = 1000
MOST_ROWS = 100_000


class TunedClassifier(YesNoClassifier):
    """A kernel method. Under a fitness that balances the classes, `predict` says yes above the base rate."""

    fitness: str

    @property
    def _options(self) -> Any:
        return self._limits(**{name: getattr(self, name) for name in self._limits.model_fields})

    def _cut(self, y: np.ndarray) -> float:
        return float(np.log(y.sum() / (len(y) - y.sum()))) if self.fitness in BALANCED else 0.0

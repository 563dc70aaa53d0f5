"""Bagged cost-sensitive SVMs, whose weights a swarm tunes."""

from typing import Any

import numpy as np

from buycast_models.algorithms.base import estimator
from buycast_models.algorithms.cs_svm import CostSensitiveSVC
from buycast_models.algorithms.svm.fitness import fitness
from buycast_models.algorithms.svm.tuning import tune
from buycast_models.evaluation.examples import Examples
from buycast_models.tasks.svm_options import BaggingOptions

# What a row left out of a bootstrap still counts for, so that every fold of every bag has both classes.
_TRACE = 1e-3


@estimator
class BaggedCostSensitiveSVC(CostSensitiveSVC):
    """The future work of `CostSensitiveSVC`'s paper. The machines share a kernel, so they are stored as one.

    >>> x = np.random.default_rng(0).normal(100, 10, size=(200, 3))
    >>> model = BaggedCostSensitiveSVC(machines=4).fit(x, x[:, 0] > 110)
    >>> len(model.details_["machine_weights"]), model.predict([[125, 100, 100]]).tolist()
    (4, [True])
    """

    _limits = BaggingOptions
    machines: int = 10

    def _draw_counts(self, y: np.ndarray, options: BaggingOptions, seed: int) -> np.ndarray:
        random = np.random.default_rng(seed)
        counts = np.empty((options.machines, len(y)))
        for label, size in enumerate(np.bincount(y)):
            counts[:, y == label] = random.multinomial(size, np.full(size, 1 / size), len(counts))
        return np.maximum(counts, _TRACE)

    def _weigh(self, held: Examples, options: BaggingOptions, seed: int) -> tuple[np.ndarray, dict[str, Any]]:
        def shares_at(point: np.ndarray) -> np.ndarray:
            # The centre of the cube is the plain mean, and no machine strays far from it.
            return 2**point / (2**point).sum()

        def fitness_at(point: np.ndarray) -> float:
            return fitness(options.fitness, held.x @ shares_at(point), held)

        point, convergence = tune(fitness_at, held.x.shape[1], options, seed, heavy=False)
        shares = shares_at(point)
        return shares, {"machine_weights": shares.tolist(), "weight_convergence": convergence}

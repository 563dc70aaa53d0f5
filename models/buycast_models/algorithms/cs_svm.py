"""A cost-sensitive SVM whose costs and kernel a swarm tunes."""

from typing import Any

import numpy as np

from buycast_models.algorithms.base import estimator
from buycast_models.algorithms.svm import smo
from buycast_models.algorithms.svm.calibrating import calibrate, cross_fit
from buycast_models.algorithms.svm.classifier import MOST_ROWS, TUNING_ROWS, TunedClassifier
from buycast_models.algorithms.svm.cost_search import choose_columns, class_costs, prepare_search
from buycast_models.algorithms.svm.kernels import describe, kernel_at
from buycast_models.algorithms.svm.machines import fit_machines
from buycast_models.algorithms.svm.scaling import fit_scaling
from buycast_models.algorithms.svm.screening import as_rows, screen
from buycast_models.algorithms.svm.tuning import tune
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import class_balance, sample
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.kernel import KernelMachine
from buycast_models.tasks.svm_options import CostSensitiveOptions

_HEAVY_ROWS = 150


@estimator
class CostSensitiveSVC(TunedClassifier):
    """The method of "Consumer Purchasing Power Prediction of Interest E-Commerce Based on Cost-Sensitive
    Support Vector Machine": t-test screening, scaling, and an SVM with a cost for each class.

    >>> x = np.random.default_rng(0).normal(100, 10, size=(200, 3))
    >>> model = CostSensitiveSVC(optimizer="whale", random_state=0).fit(x, x[:, 0] > 110)
    >>> model.predict([[125, 100, 100], [90, 100, 100]]).tolist()
    [True, False]
    """

    _limits = CostSensitiveOptions
    screening: bool | str = "auto"

    def _fit(self, examples: Examples, options: CostSensitiveOptions, seed: int) -> Fitted:
        examples = sample(examples, MOST_ROWS, seed)
        tuning = sample(examples, TUNING_ROWS, seed)
        search = prepare_search(tuning, options, seed)
        point, convergence = tune(search.fitness, search.dimensions, options, seed, len(tuning) > _HEAVY_ROWS)
        costs = class_balance(examples) * class_costs(point, examples, options.fitness)[examples.y]
        counts, exact = self._draw_counts(examples.y, options, seed), len(examples) <= smo.MOST_ROWS

        def fit(rows: np.ndarray) -> KernelMachine:
            train = examples.take(rows)
            scaling = fit_scaling(train.x, choose_columns(train, search.screened), options.scaling)
            z = scaling.apply(train.x)
            kernel = kernel_at(options.kernel, point[2:], z)
            return KernelMachine(
                scaling, [fit_machines(kernel, z, train.y, (counts * costs).take(rows, axis=1), exact, seed)]
            )

        # Other folds than the tuning's, on which the winner's margins look better than they are.
        held = cross_fit(fit, examples, options.folds, seed + 1)
        shares, recorded = self._weigh(held, options, seed)
        machine = fit(np.arange(len(examples)))
        negative, positive = (np.bincount(examples.y, costs) / np.bincount(examples.y)).tolist()
        parameters = describe(machine.layers[0].kernel) | {
            "positive_cost": positive,
            "negative_cost": negative,
            "screened": search.screened,
            "reduced_kernel": not exact,
            "support_vectors": machine.layers[0].vectors.shape[1],
        }
        details = {"convergence": convergence, "parameters": parameters, **recorded}
        if options.screening:
            table = screen(examples.x, examples.y)
            details["screening"] = as_rows(table | {"kept": table["kept"] | (not search.screened)})
        return calibrate(machine, held, shares), details

    def _draw_counts(self, y: np.ndarray, options: Any, seed: int) -> np.ndarray:
        """How often each machine sees each row."""
        return np.ones((1, len(y)))

    def _weigh(self, held: Examples, options: Any, seed: int) -> tuple[np.ndarray, dict[str, Any]]:
        """Each machine's share of the answer, from their held-out margins, and what to record of it."""
        return np.ones(1), {}

"""A smooth SVM tuned by improved sparrow search."""

from typing import Any

import numpy as np

from buycast_models.algorithms.base import estimator
from buycast_models.algorithms.svm.calibrating import calibrate, cross_fit
from buycast_models.algorithms.svm.classifier import MOST_ROWS, TUNING_ROWS, TunedClassifier
from buycast_models.algorithms.svm.fitness import fitness
from buycast_models.algorithms.svm.kernels import DIMENSIONS, describe
from buycast_models.algorithms.svm.relief import relevant
from buycast_models.algorithms.svm.screening import as_rows
from buycast_models.algorithms.svm.smooth_pipeline import SmoothPipeline
from buycast_models.algorithms.svm.tuning import tune
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import draw_folds, sample
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.kernel import KernelMachine
from buycast_models.tasks.svm_options import SmoothOptions

_TUNING_VECTORS = 64
_VECTORS = 192
_HEAVY_ROWS = 500


@estimator
class SparrowSmoothSVC(TunedClassifier):
    """The method of Lyu (2023), "The Construction of a Model for Predicting Users' Repeat Purchase Behavior
    and its Impact on the Economic Efficiency of Enterprises": Relief, kernel PCA, SMOTE and a smooth SVM.

    >>> x = np.random.default_rng(0).normal(size=(200, 2))
    >>> model = SparrowSmoothSVC(iterations=2).fit(x, np.hypot(*x.T) < 0.8)
    >>> model.predict([[0, 0], [2, 1]]).tolist()
    [True, False]
    """

    _limits = SmoothOptions
    optimizer: str = "improved_sparrow"
    fitness: str = "roc_auc"
    relief: bool = True
    kernel_pca: bool = True
    smote: bool = True

    def _fit(self, examples: Examples, options: SmoothOptions, seed: int) -> Fitted:
        examples = sample(examples, MOST_ROWS, seed)
        point, convergence = _search(sample(examples, TUNING_ROWS, seed), options, seed)

        def fit(rows: np.ndarray) -> KernelMachine:
            return SmoothPipeline(examples.take(rows), options, _VECTORS, seed).machine(point)

        held = cross_fit(fit, examples, options.folds, seed + 1)
        pipeline = SmoothPipeline(examples, options, _VECTORS, seed)
        machine = pipeline.machine(point)
        dimensions, vectors = machine.layers[-1].vectors.shape
        parameters = describe(machine.layers[-1].kernel) | {
            "cost": pipeline.cost(point),
            "components": dimensions if options.kernel_pca else None,
            "reduced_kernel": vectors < len(examples),
            "support_vectors": vectors,
        }
        details: dict[str, Any] = {"convergence": convergence, "parameters": parameters}
        if options.relief:
            weights = pipeline.relief_weights
            details["relief"] = as_rows({"weight": weights, "kept": relevant(weights)})
        return calibrate(machine, held, np.ones(1)), details


def _search(examples: Examples, options: SmoothOptions, seed: int) -> tuple[np.ndarray, list[float]]:
    """Each fold is selected, projected and resampled once, and every candidate starts from there."""
    fold = draw_folds(examples.y, options.folds, seed)
    prepared = []
    for held in fold == np.arange(fold.max() + 1)[:, None]:
        pipeline = SmoothPipeline(examples.take(~held), options, _TUNING_VECTORS, seed)
        prepared.append((held, pipeline, pipeline.front.outputs(examples.x[held])))

    def fitness_at(point: np.ndarray) -> float:
        margins = np.empty(len(examples))
        for held, pipeline, z in prepared:
            margins[held] = pipeline.fit(point).apply(z)[:, 0]
        return fitness(options.fitness, margins, examples)

    return tune(fitness_at, 1 + DIMENSIONS[options.kernel], options, seed, len(examples) > _HEAVY_ROWS)

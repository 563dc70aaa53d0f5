"""The deep adaptive evolutionary ensemble."""

from typing import Any

from buycast_models.algorithms.base import YesNoClassifier
from buycast_models.algorithms.cascade.layers import Builder
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import draw_folds, sample
from buycast_models.evaluation.selection import Fitted
from buycast_models.tasks.daee_options import CascadeOptions

_MOST_ROWS = 100_000
_MOST_CELLS = 4_000_000
_LEAST_SAMPLE = 2_000


class EvolutionaryCascade(YesNoClassifier):
    """The method of Zhang, Yu and Zhang, "User Purchase Intention Prediction Based on Improved Deep Forest":
    differential evolution chooses among seven tree learners, which then form the layers of a cascade.

    >>> import numpy as np
    >>> x = np.random.default_rng(0).normal(size=(200, 2))
    >>> model = EvolutionaryCascade(trees=20, folds=2).fit(x, np.hypot(*x.T) < 1)
    >>> model.predict([[0, 0], [2, 1]]).tolist()
    [True, False]
    """

    _limits = CascadeOptions

    def __init__(
        self,
        *,
        learners: list[str] | None = None,
        evolve: bool = True,
        feature_weighting: bool = True,
        meta_classifier: str = "logistic",
        population: int = 20,
        iterations: int = 20,
        folds: int = 3,
        trees: int = 60,
        max_layers: int = 10,
        patience: int = 3,
        random_state: Any = 0,
    ) -> None:
        self.learners = learners
        self.evolve = evolve
        self.feature_weighting = feature_weighting
        self.meta_classifier = meta_classifier
        self.population = population
        self.iterations = iterations
        self.folds = folds
        self.trees = trees
        self.max_layers = max_layers
        self.patience = patience
        self.random_state = random_state

    def _fit(self, examples: Examples, seed: int) -> Fitted:
        rows = min(_MOST_ROWS, max(_MOST_CELLS // examples.x.shape[1], _LEAST_SAMPLE))
        examples = sample(examples, rows, seed)
        options = CascadeOptions.model_validate(self, from_attributes=True)
        predictor, details = Builder(
            examples, draw_folds(examples.y, options.folds, seed), options, seed
        ).build()
        return predictor, details | {"rows_used": len(examples)}

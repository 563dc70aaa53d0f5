"""The deep adaptive evolutionary ensemble."""

from buycast_models.algorithms.base import YesNoClassifier, estimator
from buycast_models.algorithms.cascade.layers import CascadeBuilder
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import draw_folds, sample
from buycast_models.evaluation.selection import Fitted
from buycast_models.tasks.daee_options import CascadeOptions

_MOST_ROWS = 100_000
_MOST_CELLS = 4_000_000
_LEAST_SAMPLE = 2_000


@estimator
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
    learners: list[str] | None = None
    evolve: bool = True
    feature_weighting: bool = True
    meta_classifier: str = "logistic"
    population: int = 20
    iterations: int = 20
    folds: int = 3
    trees: int = 60
    max_layers: int = 10
    patience: int = 3

    def _fit(self, examples: Examples, options: CascadeOptions, seed: int) -> Fitted:
        rows = min(_MOST_ROWS, max(_MOST_CELLS // examples.x.shape[1], _LEAST_SAMPLE))
        examples = sample(examples, rows, seed)
        fold = draw_folds(examples.y, options.folds, seed)
        predictor, details = CascadeBuilder(examples, fold, options, seed).build()
        return predictor, details | {"rows_used": len(examples)}

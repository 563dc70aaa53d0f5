"""One learner, fitted once for each fold."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from buycast_models.algorithms.cascade.learners import LEARNERS, Learned, Learner
from buycast_models.algorithms.exporters.base import average
from buycast_models.algorithms.forest import as_drawn, forest_floor
from buycast_models.evaluation.calibration import fit_stack
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import sample
from buycast_models.parallel import run_each
from buycast_models.predictors.base import Predictor
from buycast_models.predictors.blend import Blend
from buycast_models.predictors.forest import Forest
from buycast_models.predictors.trees import Trees

_SORTED_CELLS = 400_000


@dataclass(frozen=True)
class Scored:
    """A model, and each row's margin from a fit that left that row out."""

    predictor: Predictor
    held: np.ndarray

    def calibrated(self, examples: Examples) -> "Scored":
        (slope,), intercept = fit_stack(self.held[:, None], examples.y, examples.weight, np.ones(1), 0)
        return Scored(Blend([self.predictor], [float(slope)], intercept), slope * self.held + intercept)


@dataclass(frozen=True)
class Member(Scored):
    """The mean of a learner's fold models. Its odds are those of the rows, not of their weights."""

    importance: np.ndarray


def fit_member(name: str, examples: Examples, fold: np.ndarray, seed: int, trees: int) -> Member:
    learner, folds = LEARNERS[name], range(fold.max() + 1)
    calls = (partial(_fit_fold, learner, examples, fold != k, seed + k, trees) for k in folds)
    models, importances = zip(*run_each(calls), strict=True)

    def predictor(model: Trees) -> Predictor:
        return Forest(model, forest_floor(examples.y)) if learner.gives_probability else model

    held = np.empty(len(examples))
    for k, model in enumerate(models):
        held[fold == k] = predictor(model).margin(examples.x[fold == k])
    return Member(predictor(average(models)), held, np.mean(importances, axis=0))


def _fit_fold(learner: Learner, examples: Examples, rows: np.ndarray, seed: int, trees: int) -> Learned:
    examples, width = examples.take(rows), examples.x.shape[1]
    if learner.sorts:
        examples = sample(examples, max(_SORTED_CELLS // width, 2000), seed)
    # Where no split gains anything, scikit-learn's importances are 0 / 0.
    with np.errstate(invalid="ignore"):
        model, importance = learner.fit(as_drawn(examples)[0], seed, trees)
    importance = np.fmax(importance, 0)
    return model, importance / (importance.sum() or 1)

"""What `auto` tries on events, and the named methods at a size that they can handle."""

from functools import partial
from typing import Any

import numpy as np

from buycast_models.algorithms.bg_nbd import fit_bg_nbd
from buycast_models.algorithms.boosting import fit_boosting
from buycast_models.algorithms.candidates import estimator_candidate
from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import sample
from buycast_models.evaluation.selection import Candidate, Fitted
from buycast_models.features.windows.columns import directions
from buycast_models.features.windows.vector import WindowFeatures
from buycast_models.predictors.columns import Columns
from buycast_models.predictors.linear import Linear
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Spec

_NAMED_ROWS, _SVM_CANDIDATE_ROWS = 6000, 1000
_POSITIVES_FOR_DEPTH = 1000
_TREES: dict[str, Any] = {"max_bin": 63, "lambda_l2": 50, "min_data_in_leaf": 30}
# Random thresholds make small trees smooth, which suits few examples. Deep ones find cycles and interactions.
_SHALLOW = {"num_leaves": 6, "num_boost_round": 200, "learning_rate": 0.05, "feature_fraction": 0.25}
_DEEP = {"num_leaves": 16, "num_boost_round": 120, "learning_rate": 0.07, "feature_fraction": 0.4}


def candidates_for(spec: Spec, features: WindowFeatures, positives: int) -> list[Candidate]:
    if spec.algorithm != "auto":
        return [_named(spec, spec.algorithm, _NAMED_ROWS)]
    forecasts = [place for place, name in enumerate(features.columns) if ".bg_nbd." in name]
    boosting = partial(fit_boosting, seed=spec.seed, **_TREES)
    candidates = [
        Candidate("logistic", partial(_fit_directed_logistic, directions(features))),
        Candidate("boosting", partial(boosting, extra_trees=True, **_SHALLOW)),
        Candidate("bg_nbd", partial(fit_bg_nbd, forecasts=forecasts), prior=0.1),
    ]
    if positives >= _POSITIVES_FOR_DEPTH:
        candidates.append(Candidate("deep_boosting", partial(boosting, **_DEEP), prior=0.2))
    if "cs_svm" in task_named(spec.task).algorithms:
        candidates.append(_named(spec, "cs_svm", _SVM_CANDIDATE_ROWS, prior=0.05))
    return candidates


def _fit_directed_logistic(signs: np.ndarray, examples: Examples) -> Fitted:
    """Logistic regression without the columns whose weight goes against their known direction.

    Among near copies of a feature such weights cancel each other, and would give absurd reasons.
    """
    penalty = 20 + 3000 * len(signs) / examples.y.sum()
    kept = np.arange(len(signs))
    while True:
        linear, details = fit_logistic(Examples(examples.x[:, kept], examples.y, examples.weight), penalty)
        assert isinstance(linear, Linear)
        against = linear.weights[0] * signs[kept] < 0
        if not against.any():
            return Columns(kept, linear), details
        kept = kept[~against]


def _named(spec: Spec, name: str, rows: int, prior: float = 1.0) -> Candidate:
    method = estimator_candidate(name, task_named(spec.task).algorithms[name], spec.options, spec.seed)
    return Candidate(name, partial(_fit_on_sample, method, rows, spec.seed), prior)


def _fit_on_sample(method: Candidate, rows: int, seed: int, examples: Examples) -> Fitted:
    return method.fit(sample(examples, rows, seed))

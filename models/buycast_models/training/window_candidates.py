"""What `auto` tries on events, and the named methods at a size that they can handle."""

from functools import partial

import numpy as np

from buycast_models.algorithms.bg_nbd import fit_bg_nbd
from buycast_models.algorithms.boosting import fit_boosting
from buycast_models.algorithms.candidates import estimator_candidate
from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Candidate, Fitted
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Spec

_NAMED_ROWS = 6000


def candidates_for(spec: Spec, columns: list[str]) -> list[Candidate]:
    if spec.algorithm != "auto":
        return [_named(spec, spec.algorithm, _NAMED_ROWS)]
    forecasts = [place for place, name in enumerate(columns) if ".bg_nbd." in name]
    return [
        Candidate("logistic", _fit_logistic),
        Candidate("boosting", partial(_fit_boosting, spec.seed)),
        Candidate("bg_nbd", partial(fit_bg_nbd, forecasts=forecasts), prior=0.2),
    ]


def _fit_logistic(examples: Examples) -> Fitted:
    return fit_logistic(examples, penalty=100)


def _fit_boosting(seed: int, examples: Examples) -> Fitted:
    return fit_boosting(
        examples,
        seed,
        num_boost_round=150,
        learning_rate=0.04,
        num_leaves=8,
        max_bin=63,
        feature_fraction=0.3,
        lambda_l2=30,
        min_data_in_leaf=30,
    )


def _named(spec: Spec, name: str, rows: int) -> Candidate:
    method = estimator_candidate(name, task_named(spec.task).algorithms[name], spec.options, spec.seed)
    return Candidate(name, partial(_fit_on_sample, method, rows, spec.seed))


def _fit_on_sample(method: Candidate, rows: int, seed: int, examples: Examples) -> Fitted:
    """The rarer class gets up to half of the rows, and weights restore the real rate."""
    sizes = np.bincount(examples.y)
    wanted = np.minimum(sizes, np.maximum(rows // 2, rows - sizes[::-1]))
    random = np.random.default_rng(seed)
    drawn = [random.choice(np.flatnonzero(examples.y == y), wanted[y], replace=False) for y in (0, 1)]
    sample = examples.take(np.sort(np.concatenate(drawn)))
    return method.fit(Examples(sample.x, sample.y, sample.weight * (sizes / wanted)[sample.y]))

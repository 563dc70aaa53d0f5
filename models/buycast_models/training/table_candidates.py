"""What `auto` fits on a table."""

from functools import partial

from buycast_models.algorithms.boosting import fit_boosting
from buycast_models.algorithms.forest import fit_forest
from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.evaluation.selection import Candidate
from buycast_models.tasks.spec import Spec
from buycast_models.training.table_rows import TableRows


def auto_candidates(rows: TableRows, spec: Spec) -> list[Candidate]:
    boosting = partial(fit_boosting, num_boost_round=200, learning_rate=0.03, num_leaves=8, reg_lambda=10)
    forest = partial(fit_forest, n_estimators=60, max_leaf_nodes=64, min_samples_leaf=3)
    return [
        Candidate("logistic", fit_logistic),
        Candidate("boosting", partial(boosting, seed=spec.seed)),
        Candidate("forest", partial(forest, seed=spec.seed)),
    ]

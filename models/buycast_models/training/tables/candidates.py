"""What `auto` fits on a table. Each candidate's effort follows from the table's size."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from buycast_models.algorithms.additive import fit_additive
from buycast_models.algorithms.boosting import fit_boosting
from buycast_models.algorithms.candidates import estimator_candidate
from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.algorithms.rank_forest import fit_rank_forest
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import sample
from buycast_models.evaluation.selection import Candidate, Fitted
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Spec
from buycast_models.tasks.svm_options import CS_SVM, CS_SVM_BAGGING

_WIDEST_CURVES = 250
_KERNEL_ROWS, _KERNEL_COLUMNS = 1500, 100


def auto_candidates(rows: int, width: int, spec: Spec) -> tuple[list[Candidate], list[dict[str, Any]]]:
    """The candidates, and leaderboard rows for those that this size rules out."""
    seed, notes = spec.seed, {}
    forest = partial(
        fit_rank_forest,
        seed=seed,
        n_estimators=80 if rows > 3000 else 50,
        criterion="entropy",
        max_leaf_nodes=64,
        min_samples_leaf=2,
        max_features=min(0.6, 60 / width),
    )
    candidates = [
        Candidate("logistic", partial(fit_logistic, penalty=max(10, width / 2)), prior=0.5),
        Candidate("shallow_boosting", _boosting(rows, width, seed, deep=False)),
        Candidate("deep_boosting", _boosting(rows, width, seed, deep=True), prior=0.5),
        Candidate("extra_trees", partial(_on_sample, forest, min(40_000, 3_000_000 // width), seed)),
    ]
    if width <= _WIDEST_CURVES:
        knots = int(np.clip(600 // width, 3, 10))
        additive = partial(fit_additive, knots=knots)
        candidates.append(
            Candidate("additive", partial(_on_sample, additive, 10**7 // (knots * width), seed))
        )
    else:
        notes["additive"] = f"it suits up to {_WIDEST_CURVES} columns"
    for name, algorithm in task_named(spec.task).algorithms.items():
        if algorithm in (CS_SVM, CS_SVM_BAGGING):
            if rows <= _KERNEL_ROWS and width <= _KERNEL_COLUMNS:
                candidates.append(estimator_candidate(name, algorithm, {}, seed))
            else:
                notes[name] = f"auto tries it on up to {_KERNEL_ROWS} rows and {_KERNEL_COLUMNS} columns"
    return candidates, [{"name": name, "weight": 0.0, "note": note} for name, note in notes.items()]


def _boosting(rows: int, width: int, seed: int, deep: bool) -> Callable[[Examples], Fitted]:
    # More rows bear more and larger trees.
    growth = float(np.clip(rows / 6000, 1, 64)) ** (1 / 6)
    common = {
        "num_boost_round": round(200 * growth),
        "bagging_freq": 1,
        "max_bin": 255 if width <= 100 else 63,
    }
    if deep:
        own = {
            "learning_rate": 0.03 * growth,
            "num_leaves": 32 if rows < 100_000 else 64,
            "min_child_samples": int(np.clip(rows / 150, 3, 50)),
            "lambda_l2": 3,
            "bagging_fraction": 0.7,
            "feature_fraction": min(0.6, max(0.2, 60 / width)),
        }
    else:
        own = {
            "learning_rate": 0.04,
            "num_leaves": round(4 * growth),
            "min_child_samples": int(np.clip(rows / 50, 2, 30) * growth**2),
            "lambda_l2": 10,
            "bagging_fraction": 0.6,
            "feature_fraction": min(1, max(0.3, 100 / width)),
            "feature_fraction_bynode": 0.5,
        }
    return partial(fit_boosting, seed=seed, **common, **own)


def _on_sample(fit: Callable[[Examples], Fitted], limit: int, seed: int, examples: Examples) -> Fitted:
    return fit(sample(examples, limit, seed))

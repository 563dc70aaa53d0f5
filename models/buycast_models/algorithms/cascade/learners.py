"""The seven learners. Each returns its exported trees and its features' importance."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import xgboost
from catboost import CatBoostClassifier
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.tree import DecisionTreeClassifier

from buycast_models.algorithms.boosting import train_booster
from buycast_models.algorithms.exporters.catboost import export_catboost
from buycast_models.algorithms.exporters.lightgbm import export_lightgbm
from buycast_models.algorithms.exporters.sklearn import (
    export_adaboost,
    export_forest,
    export_gradient_boosting,
)
from buycast_models.algorithms.exporters.xgboost import export_xgboost
from buycast_models.evaluation.examples import Examples
from buycast_models.predictors.trees import Trees

Learned = tuple[Trees, np.ndarray]


@dataclass(frozen=True)
class Learner:
    fit: Callable[[Examples, int, int], Learned]  # of the examples, the seed and the number of trees
    # Those that sort values at every split, rather than bin them once, get a sample of a large input.
    sorts: bool = False
    gives_probability: bool = False


def _leaf_rows(examples: Examples) -> int:
    return int(np.clip(len(examples) // 100, 1, 10))


def _rate(trees: int) -> float:
    """Fewer trees take longer steps, so that they get as far."""
    return min(6 / trees, 0.3)


def _depth(examples: Examples) -> int:
    """Four levels, and one more when the rarer class reaches 2,000 rows, 8,000 and 32,000."""
    return 4 + int(np.digitize(np.bincount(examples.y).min(), [2_000, 8_000, 32_000]))


def _forest(kind: Any, examples: Examples, seed: int, trees: int) -> Learned:
    model = kind(
        max(1, trees // 3), criterion="entropy", min_samples_leaf=_leaf_rows(examples), random_state=seed
    )
    model.fit(examples.x, examples.y, sample_weight=examples.weight)
    return export_forest(model), model.feature_importances_


def _random_forest(examples: Examples, seed: int, trees: int) -> Learned:
    draws = max(len(examples) // 2, min(len(examples), 1000))
    return _forest(
        partial(RandomForestClassifier, max_features=0.3, max_samples=draws), examples, seed, trees
    )


def _extra_trees(examples: Examples, seed: int, trees: int) -> Learned:
    return _forest(partial(ExtraTreesClassifier, max_features=0.6), examples, seed, trees)


def _xgboost(examples: Examples, seed: int, trees: int) -> Learned:
    settings = {
        "eta": _rate(trees),
        "max_depth": _depth(examples),
        "subsample": 0.7,
        "colsample_bytree": 0.7,
        "lambda": 5,
        "max_bin": 128,
    }
    data = xgboost.DMatrix(examples.x, examples.y, weight=examples.weight, nthread=1)
    booster = xgboost.train(
        {"objective": "binary:logistic", "nthread": 1, "seed": seed, **settings}, data, trees
    )
    gain = booster.get_score(importance_type="total_gain")
    return export_xgboost(booster), np.array([gain.get(f"f{j}", 0) for j in range(data.num_col())])


def _lightgbm(examples: Examples, seed: int, trees: int) -> Learned:
    settings = {
        "learning_rate": _rate(trees),
        "max_bin": 127,
        "num_leaves": 3 * 2 ** (_depth(examples) - 2),
        "feature_fraction": 0.6,
        "reg_lambda": 5,
    }
    booster = train_booster(examples, seed, trees, min_data_in_leaf=2 * _leaf_rows(examples), **settings)
    return export_lightgbm(booster), booster.feature_importance("gain")


def _catboost(examples: Examples, seed: int, trees: int) -> Learned:
    rounded = np.nan_to_num(examples.x.astype(np.float32), nan=-np.inf)
    if (rounded == rounded[0]).all():  # the library refuses columns that all stay the same
        return _lightgbm(examples, seed, 1)
    settings = {"learning_rate": 1.6 * _rate(trees), "depth": _depth(examples) + 1, "border_count": 64}
    model = CatBoostClassifier(
        trees, random_seed=seed, thread_count=1, verbose=0, allow_writing_files=False, **settings
    )
    model.fit(examples.x, examples.y, sample_weight=examples.weight)
    return export_catboost(model), model.feature_importances_


def _adaboost(examples: Examples, seed: int, trees: int) -> Learned:
    tree = DecisionTreeClassifier(max_depth=2, max_features="sqrt")
    model = AdaBoostClassifier(tree, n_estimators=max(1, trees // 3), learning_rate=0.7, random_state=seed)
    x, fill = _without_gaps(examples.x)
    # The library refuses a first tree that is right exactly half the time, which the tilt rules out.
    model.fit(x, examples.y, sample_weight=examples.weight * (1 + 1e-6 * examples.y))
    return export_adaboost(model, fill), model.feature_importances_


def _gbdt(examples: Examples, seed: int, trees: int) -> Learned:
    half = max(1, trees // 2)
    settings = {
        "learning_rate": _rate(half),
        "max_depth": _depth(examples),
        "max_features": 0.3,
        "subsample": 0.5,
    }
    model = GradientBoostingClassifier(
        n_estimators=half, min_samples_leaf=_leaf_rows(examples), random_state=seed, **settings
    )
    x, fill = _without_gaps(examples.x)
    model.fit(x, examples.y, sample_weight=examples.weight)
    return export_gradient_boosting(model, fill), model.feature_importances_


def _without_gaps(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gaps go below their column's least value, where one split can set them apart."""
    gaps = np.isnan(x)
    least = x.min(axis=0, where=~gaps, initial=0)
    fill = 2 * least - 1
    return np.where(gaps, fill, x), fill


LEARNERS = {
    "random_forest": Learner(_random_forest, sorts=True, gives_probability=True),
    "extra_trees": Learner(_extra_trees, sorts=True, gives_probability=True),
    "xgboost": Learner(_xgboost),
    "lightgbm": Learner(_lightgbm),
    "catboost": Learner(_catboost),
    "adaboost": Learner(_adaboost, sorts=True),
    "gbdt": Learner(_gbdt, sorts=True),
}

"""Gradient-boosted trees (LightGBM; Ke and others, 2017), for two classes or more."""

from typing import Any

import lightgbm

from buycast_models.algorithms.exporters.lightgbm import export_lightgbm
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted

_REPEATABLE = {"deterministic": True, "force_col_wise": True, "num_threads": 1, "verbosity": -1}


def train_booster(
    examples: Examples, seed: int, num_boost_round: int = 100, **params: Any
) -> lightgbm.Booster:
    classes = int(examples.y.max()) + 1
    objective = {"objective": "multiclass", "num_class": classes} if classes > 2 else {"objective": "binary"}
    settings = {**objective, **_REPEATABLE, "seed": seed % 2**31, **params}
    data = lightgbm.Dataset(examples.x, examples.y, weight=examples.weight)
    return lightgbm.train(settings, data, num_boost_round, keep_training_booster=True)


def fit_boosting(examples: Examples, seed: int, **params: Any) -> Fitted:
    """Fit on labels 0 to k - 1. `params` are LightGBM's, with `num_boost_round`.

    >>> import numpy as np
    >>> x = np.arange(100.0)[:, None]
    >>> trees, _ = fit_boosting(Examples(x, x[:, 0] >= 50, np.ones(100)), seed=0, num_boost_round=10)
    >>> (trees.margin(np.array([[10.0], [90.0]])) > 0).tolist()
    [False, True]
    """
    return export_lightgbm(train_booster(examples, seed, **params)), {}

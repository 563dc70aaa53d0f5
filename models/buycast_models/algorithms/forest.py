"""Random forests (Breiman, 2001) and extra trees (Geurts, Ernst and Wehenkel, 2006), for two classes."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from buycast_models.algorithms.exporters.sklearn import export_forest
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.forest import Forest

# A forest can answer exactly 0 or 1. It is held to this share of the rarer class's rate.
_FLOOR = 0.01


def fit_forest(examples: Examples, seed: int, extra: bool = False, **params: Any) -> Fitted:
    """Fit a random forest, or extra trees. `params` are scikit-learn's.

    >>> x = np.arange(100.0)[:, None]
    >>> forest, _ = fit_forest(Examples(x, x[:, 0] >= 50, np.ones(100)), seed=0, n_estimators=10)
    >>> (forest.margin(np.array([[10.0], [90.0]])) > 0).tolist()
    [False, True]
    """
    model = (ExtraTreesClassifier if extra else RandomForestClassifier)(random_state=seed % 2**32, **params)
    # A fractional `max_samples` is a share of the summed weights, which must not exceed the rows.
    model.fit(examples.x, examples.y, sample_weight=examples.weight / examples.weight.mean())
    rate = float(np.average(examples.y, weights=examples.weight))
    return Forest(export_forest(model), _FLOOR * min(rate, 1 - rate)), {}

"""Random forests (Breiman, 2001) and extra trees (Geurts, Ernst and Wehenkel, 2006), for two classes."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from buycast_models.algorithms.exporters.sklearn import export_forest
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.forest import Forest

# Most libraries compute in float32, and refuse what overflows it.
_LARGEST = 1e30


def as_drawn(examples: Examples) -> tuple[Examples, float]:
    """The rows with each class's weights averaging 1, and the log-odds that this takes away.

    scikit-learn draws a bootstrap by weight, which would leave out most of a class that was kept whole.
    """
    y = examples.y.astype(np.int64)
    means = np.bincount(y, examples.weight) / np.bincount(y)
    x = examples.x.clip(-_LARGEST, _LARGEST)
    return Examples(x, y, examples.weight / means[y]), float(np.log(means[1] / means[0]))


def forest_floor(y: np.ndarray) -> float:
    """A forest can answer exactly 0 or 1. It is held to a hundredth of the rarer class's rate."""
    return float(min(y.mean(), 1 - y.mean())) / 100


def fit_forest(examples: Examples, seed: int, extra: bool = False, **params: Any) -> Fitted:
    """Fit a random forest, or extra trees. `params` are scikit-learn's.

    >>> x = np.arange(100.0)[:, None]
    >>> forest, _ = fit_forest(Examples(x, x[:, 0] >= 50, np.ones(100)), seed=0, n_estimators=10)
    >>> (forest.margin(np.array([[10.0], [90.0]])) > 0).tolist()
    [False, True]
    """
    drawn, intercept = as_drawn(examples)
    model = (ExtraTreesClassifier if extra else RandomForestClassifier)(random_state=seed % 2**32, **params)
    model.fit(drawn.x, drawn.y, sample_weight=drawn.weight)
    return Forest(export_forest(model), forest_floor(drawn.y), intercept), {}

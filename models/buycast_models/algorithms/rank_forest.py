"""Extra trees (Geurts, Ernst and Wehenkel, 2006) that draw their cuts evenly over ranks."""

from dataclasses import replace
from typing import Any

import numpy as np

from buycast_models.algorithms.forest import fit_forest
from buycast_models.algorithms.knots import place_knots
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.forest import Forest

_KNOTS = 16


def fit_rank_forest(examples: Examples, seed: int, **params: Any) -> Fitted:
    """Cuts drawn over a skewed column's range would nearly all fall in its tail. `params` are scikit-learn's.

    The cuts are mapped back to the columns' own values, so scoring needs no transform.

    >>> x = 1.2 ** np.arange(100.0)[:, None]
    >>> forest, _ = fit_rank_forest(Examples(x, x[:, 0] >= 30, np.ones(100)), seed=0, max_leaf_nodes=8)
    >>> (forest.margin(np.array([[5.0], [200.0]])) > 0).tolist()
    [False, True]
    """
    knots = [place_knots(column, _KNOTS) for column in examples.x.T]
    ranks = np.column_stack(
        [np.interp(column, at, range(len(at))) for column, at in zip(examples.x.T, knots, strict=True)]
    )
    forest, details = fit_forest(replace(examples, x=ranks), seed, extra=True, **params)
    assert isinstance(forest, Forest)
    cuts = forest.trees.threshold.copy()
    for column, at in enumerate(knots):
        # A cut past the last knot parts gaps from values, and stays out of every value's reach.
        here = forest.trees.feature == column
        cuts[here] = np.interp(cuts[here], range(len(at)), at, left=-np.inf, right=np.inf)
    return replace(forest, trees=replace(forest.trees, threshold=cuts)), details

"""scikit-learn's ensembles, fitted on two classes."""

from typing import Any

import numpy as np
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)

from buycast_models.algorithms.exporters.base import Tree, before_rounding, join
from buycast_models.predictors.trees import Trees


def export_forest(model: RandomForestClassifier | ExtraTreesClassifier) -> Trees:
    """The probability of the second class."""
    trees = [member.tree_ for member in model.estimators_]
    return join([_tree(tree, tree.value[:, 0, 1] / len(trees)) for tree in trees], 0)


def export_adaboost(model: AdaBoostClassifier, fill: np.ndarray) -> Trees:
    """The log-odds. The library takes no gaps, so it was given each column's `fill` in their place."""
    votes = 2 * model.estimator_weights_ / model.estimator_weights_.sum()
    trees = [member.tree_ for member in model.estimators_]
    sides = [np.where(tree.value[:, 0, 1] > tree.value[:, 0, 0], 1, -1) for tree in trees]
    return join(
        [_tree(tree, vote * side, fill) for tree, vote, side in zip(trees, votes, sides, strict=False)], 0
    )


def export_gradient_boosting(model: GradientBoostingClassifier, fill: np.ndarray) -> Trees:
    """The log-odds. The library takes no gaps, so it was given each column's `fill` in their place."""
    trees = [member.tree_ for member in model.estimators_[:, 0]]
    negative, positive = model.init_.class_prior_
    parts = [_tree(tree, model.learning_rate * tree.value[:, 0, 0], fill) for tree in trees]
    return join(parts, np.log(positive / negative))


def _tree(tree: Any, value: np.ndarray, fill: np.ndarray | None = None) -> Tree:
    children = np.column_stack([tree.children_left, tree.children_right])
    own = Tree.of_nodes(
        tree.feature, before_rounding(tree.threshold), tree.missing_go_to_left, children, value
    )
    return own if fill is None else own._replace(gap_left=fill[own.feature] <= own.threshold)

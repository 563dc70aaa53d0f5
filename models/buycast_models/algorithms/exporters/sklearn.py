from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from buycast_models.algorithms.exporters.base import Tree, before_rounding, join
from buycast_models.predictors.trees import Trees


def export_forest(model: RandomForestClassifier | ExtraTreesClassifier) -> Trees:
    """The probability of the second of two classes."""
    trees = [member.tree_ for member in model.estimators_]
    return join([_tree(tree, tree.value[:, 0, 1] / len(trees)) for tree in trees], 0)


def _tree(tree: Any, value: np.ndarray) -> Tree:
    children = np.column_stack([tree.children_left, tree.children_right])
    return Tree.of_nodes(
        tree.feature, before_rounding(tree.threshold), tree.missing_go_to_left, children, value
    )

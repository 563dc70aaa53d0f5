import json
from typing import Any

import numpy as np
from scipy.special import logit
from xgboost import Booster

from buycast_models.algorithms.exporters.base import Tree, before_rounding, join
from buycast_models.predictors.trees import Trees


def export_xgboost(booster: Booster) -> Trees:
    """The log-odds of a `binary:logistic` booster whose splits are all numeric."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    base_rate = np.array(json.loads(learner["learner_model_param"]["base_score"]), np.float32)
    trees = [_tree(tree) for tree in learner["gradient_booster"]["model"]["trees"]]
    return join(trees, logit(base_rate.astype(np.float64)))


def _tree(tree: dict[str, Any]) -> Tree:
    # This is a leaf's value, or a split's threshold, which only smaller values are left of.
    number = np.array(tree["split_conditions"], np.float32)
    threshold = before_rounding(np.nextafter(number, np.float32(-np.inf)))
    children = np.column_stack([tree["left_children"], tree["right_children"]])
    return Tree.of_nodes(
        np.array(tree["split_indices"]), threshold, np.array(tree["default_left"]), children, number
    )

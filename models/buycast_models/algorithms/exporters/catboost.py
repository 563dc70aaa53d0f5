import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from catboost import CatBoost

from buycast_models.algorithms.exporters.base import Tree, before_rounding, join
from buycast_models.predictors.trees import Trees


def export_catboost(model: CatBoost) -> Trees:
    """The log-odds of a two-class model of symmetric trees on numeric columns."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model.json"
        model.save_model(str(path), format="json")
        saved = json.loads(path.read_bytes())
    columns = saved["features_info"]["float_features"]
    gap_left = np.array([column["nan_value_treatment"] != "AsTrue" for column in columns])
    scale, bias = saved["scale_and_bias"]
    return join([_tree(tree, gap_left, scale) for tree in saved["oblivious_trees"]], bias)


def _tree(tree: dict[str, Any], gap_left: np.ndarray, scale: float) -> Tree:
    """A symmetric tree has one test a level. The last is the highest bit of the leaf's index: our root."""
    levels = (tree["splits"] or [])[::-1]
    widths = 2 ** np.arange(len(levels))
    feature = np.array([level["float_feature_index"] for level in levels], int).repeat(widths)
    threshold = before_rounding(np.array([level["border"] for level in levels], np.float32)).repeat(widths)
    below = np.arange(1, 2 * len(feature) + 1).reshape(-1, 2)
    children = np.where(below < len(feature), below, ~(below - len(feature)))
    return Tree(feature, threshold, gap_left[feature], children, scale * np.array(tree["leaf_values"]))

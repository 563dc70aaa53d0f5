import numpy as np
from lightgbm import Booster

from buycast_models.algorithms.exporters.base import Tree, join
from buycast_models.predictors.trees import Trees

# LightGBM reads any value this close to zero as zero.
_ZERO = float(np.float32(1e-35))
_GAP_LEFT, _SAW_GAPS = 2, 8  # bits of a split's decision type


def export_lightgbm(booster: Booster) -> Trees:
    """The raw scores of a booster whose splits are all numeric."""
    text = booster.model_to_string().partition("end of trees")[0]
    trees = [_tree(part) for part in text.split("\nTree=")[1:]]
    return join(trees, np.zeros(booster.num_model_per_iteration()))


def _tree(text: str) -> Tree:
    lines = dict(line.split("=") for line in text.splitlines() if "=" in line)

    def numbers(name: str, kind: type = int) -> np.ndarray:
        return np.array(lines[name].split(), kind)

    threshold, decision = numbers("threshold", float), numbers("decision_type")
    threshold[threshold == -_ZERO] = np.nextafter(-_ZERO, -1)
    # A column that had no gaps in training reads one as zero.
    gap_left = np.where(decision & _SAW_GAPS, decision & _GAP_LEFT, threshold >= 0)
    children = np.column_stack([numbers("left_child"), numbers("right_child")])
    return Tree(numbers("split_feature"), threshold, gap_left, children, numbers("leaf_value", float))

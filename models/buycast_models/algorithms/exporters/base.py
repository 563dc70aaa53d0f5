"""What the exporters share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from buycast_models.predictors.trees import Trees


class Tree(NamedTuple):
    """One tree in the form of `Trees`, with split 0 as its root, or with one leaf alone."""

    feature: np.ndarray
    threshold: np.ndarray
    gap_left: np.ndarray
    children: np.ndarray
    leaves: np.ndarray

    @classmethod
    def of_nodes(
        cls,
        feature: np.ndarray,
        threshold: np.ndarray,
        gap_left: np.ndarray,
        children: np.ndarray,
        value: np.ndarray,
    ) -> "Tree":
        """From arrays that number splits and leaves together, where a leaf's children are -1."""
        split = children[:, 0] >= 0
        index = np.where(split, np.cumsum(split) - 1, -np.cumsum(~split))
        return cls(feature[split], threshold[split], gap_left[split], index[children[split]], value[~split])


def join(trees: Sequence[Tree], intercepts: ArrayLike) -> Trees:
    """The sum of the trees, which take turns over the outputs."""
    intercepts = np.array(intercepts, np.float64, ndmin=1)
    splits = np.array([len(tree.feature) for tree in trees])
    first_split = np.cumsum(splits) - splits
    first_leaf = first_split + np.arange(len(trees))
    feature, threshold, gap_left, children, leaves = map(np.concatenate, zip(*trees, strict=True))
    shift = np.where(children >= 0, first_split.repeat(splits)[:, None], -first_leaf.repeat(splits)[:, None])
    return Trees(
        feature=feature.astype(np.int32),
        threshold=threshold.astype(np.float64),
        gap_left=gap_left.astype(bool),
        children=(children + shift).astype(np.int32),
        leaves=leaves.astype(np.float64),
        roots=np.where(splits > 0, first_split, ~first_leaf).astype(np.int32),
        output=(np.arange(len(trees)) % len(intercepts)).astype(np.int32),
        intercepts=intercepts,
    )


def before_rounding(threshold: np.ndarray) -> np.ndarray:
    """The largest float64 whose float32 is at most the threshold: most libraries round a value first."""
    with np.errstate(over="ignore"):
        low = threshold.astype(np.float32)
        low = np.where(low > threshold, np.nextafter(low, np.float32(-np.inf)), low)
        halfway = (low.astype(np.float64) + np.nextafter(low, np.float32(np.inf))) / 2
        return np.where(halfway.astype(np.float32) > low, np.nextafter(halfway, -np.inf), halfway)

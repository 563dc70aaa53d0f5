"""What the exporters share."""

from collections.abc import Sequence
from dataclasses import replace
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
        index = np.where(split, np.cumsum(split) - 1, -np.cumsum(~split, dtype=np.int64))
        return cls(feature[split], threshold[split], gap_left[split], index[children[split]], value[~split])


def join(trees: Sequence[Tree], intercepts: ArrayLike) -> Trees:
    """The sum of the trees, which take turns over the outputs."""
    intercepts = np.array(intercepts, np.float64, ndmin=1)
    roots = [np.array([0 if len(tree.feature) else ~0]) for tree in trees]
    return _concatenate(trees, roots, np.arange(len(trees)) % len(intercepts), intercepts)


def average(parts: Sequence[Trees]) -> Trees:
    """The mean of several sums of trees, as one."""
    shares = [replace(part, leaves=part.leaves / len(parts)) for part in parts]
    output = np.concatenate([part.output for part in parts])
    intercepts = np.mean([part.intercepts for part in parts], axis=0)
    return _concatenate(shares, [part.roots for part in parts], output, intercepts)


def _concatenate(
    parts: Sequence[Tree | Trees], roots: list[np.ndarray], output: np.ndarray, intercepts: np.ndarray
) -> Trees:
    before = np.cumsum([(0, 0), *((len(part.feature), -len(part.leaves)) for part in parts[:-1])], axis=0)

    def renumbered(targets: list[np.ndarray]) -> np.ndarray:
        moved = [t + np.where(t >= 0, *shifts) for t, shifts in zip(targets, before, strict=True)]
        return np.concatenate(moved).astype(np.int32)

    return Trees(
        feature=np.concatenate([part.feature for part in parts]).astype(np.int32),
        threshold=np.concatenate([part.threshold for part in parts]),
        gap_left=np.concatenate([part.gap_left for part in parts]).astype(bool),
        children=renumbered([part.children for part in parts]),
        leaves=np.concatenate([part.leaves for part in parts], dtype=np.float64),
        roots=renumbered(roots),
        output=output.astype(np.int32),
        intercepts=intercepts,
    )


def before_rounding(threshold: np.ndarray) -> np.ndarray:
    """The largest float64 whose float32 is at most the threshold: most libraries round a value first."""
    with np.errstate(over="ignore"):
        low = threshold.astype(np.float32)
        low = np.where(low > threshold, np.nextafter(low, np.float32(-np.inf)), low)
        halfway = (low.astype(np.float64) + np.nextafter(low, np.float32(np.inf))) / 2
        return np.where(halfway.astype(np.float32) > low, np.nextafter(halfway, -np.inf), halfway)

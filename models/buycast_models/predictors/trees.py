"""Every library's trees in one flat form."""

import math
from functools import cached_property

import numpy as np

from buycast_models.artifact import stored
from buycast_models.errors import DataError
from buycast_models.predictors.tree_kernels.exact import ExactTrees
from buycast_models.predictors.tree_kernels.lanes import LANES
from buycast_models.predictors.tree_kernels.sweep import Sweep, sweep
from buycast_models.predictors.tree_kernels.walk import Walk, walk

# What sweeping a block of rows past one split costs, in steps of one row down a tree.
_STEPS_A_SPLIT = 2.2


@stored("trees")
class Trees:
    """A sum of trees. A row goes left at a split when its value is at most the threshold.

    A root or a child is the index of a split, or `~index` of a leaf.
    """

    feature: np.ndarray
    threshold: np.ndarray
    gap_left: np.ndarray
    children: np.ndarray  # (splits, 2): left, right
    leaves: np.ndarray
    roots: np.ndarray
    output: np.ndarray  # the output that each tree adds to
    intercepts: np.ndarray

    def margin(self, x: np.ndarray) -> np.ndarray:
        rows, width = x.shape
        if width < self._width:
            raise DataError(f"the rows have {width} columns, and the trees use {self._width}")
        if rows >= self._rows_worth_a_sweep and self._sweep:
            out = sweep(x, *self._sweep)
        else:
            out = walk(x, *self._walk)
        return out if len(self.intercepts) == 1 else out.reshape(-1, len(self.intercepts))

    @cached_property
    def _width(self) -> int:
        return int(self.feature.max(initial=-1)) + 1

    @cached_property
    def _rows_worth_a_sweep(self) -> float:
        steps_a_row = len(self.roots) * (math.log2(len(self.leaves) / len(self.roots)) + 1)
        rows = _STEPS_A_SPLIT * len(self.feature) / steps_a_row
        return max(rows, 4) if 0 < rows <= LANES else math.inf

    @cached_property
    def _walk(self) -> Walk:
        return Walk.of(self._exact())

    @cached_property
    def _sweep(self) -> Sweep | None:
        return Sweep.of(self._exact())

    def _exact(self) -> ExactTrees:
        outputs = np.arange(len(self.intercepts))
        leaves = np.append(self.leaves, self.intercepts)
        roots, output = np.append(self.roots, ~(len(self.leaves) + outputs)), np.append(self.output, outputs)
        # The smallest power of two with which no sum can overflow.
        unit = math.ldexp(1, math.frexp(np.abs(leaves).max() * len(roots))[1] - 62)
        return ExactTrees(
            feature=self.feature.astype(np.int64),
            threshold=self.threshold,
            gap_left=self.gap_left,
            children=self.children,
            leaves=np.rint(leaves / unit).astype(np.int64),
            roots=roots[output.argsort(kind="stable")],
            first_tree=np.append(0, np.bincount(output).cumsum()),
            width=self._width,
            unit=unit,
        )

"""Every library's trees in one flat form."""

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel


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
        splits = self.feature, self.threshold, self.gap_left, self.children
        out = _margin(x, *splits, self.leaves, self.roots, self.output, self.intercepts)
        return out[:, 0] if len(self.intercepts) == 1 else out


@kernel
def _margin(x, feature, threshold, gap_left, children, leaves, roots, output, intercepts):  # type: ignore[no-untyped-def]
    out = np.empty((len(x), len(intercepts)))
    out[:] = intercepts
    for tree in range(len(roots)):
        for row in range(len(x)):
            node = roots[tree]
            while node >= 0:
                value = x[row, feature[node]]
                left = gap_left[node] if np.isnan(value) else value <= threshold[node]
                node = children[node, 0 if left else 1]
            out[row, output[tree]] += leaves[~node]
    return out

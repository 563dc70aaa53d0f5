"""Few rows, or huge trees: a row descends several trees at once, with no branch to mispredict on the way."""

from typing import Any, NamedTuple

import numpy as np

from buycast_models.compiled import kernel
from buycast_models.predictors.tree_kernels.exact import ExactTrees

_LOWEST, _HIGHEST = np.iinfo(np.int64).min, np.iinfo(np.int64).max
_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)
_TREES_AT_ONCE = 16
_ROWS_AT_ONCE = 512  # these share each group of trees while it is in the cache


class Walk(NamedTuple):
    """The arguments of `walk`.

    A node is two integers: its threshold or leaf, and a link. The link's upper half is the slot to compare,
    and its lower half the left child, which the right child follows. Each feature has two slots, for gaps
    that go right and left. A leaf links to itself, through slot 0. The roots come first.
    """

    nodes: np.ndarray
    first_tree: np.ndarray
    width: int
    unit: float

    @classmethod
    def of(cls, trees: ExactTrees) -> "Walk":
        targets = np.concatenate([trees.roots, trees.children.ravel()])
        inner = targets >= 0
        split = targets[inner].astype(np.int64)
        nodes = np.empty((len(targets), 2), np.int64)
        nodes[~inner, 0], nodes[~inner, 1] = trees.leaves[~targets[~inner]], np.flatnonzero(~inner)
        slot = 1 + 2 * trees.feature + trees.gap_left
        nodes[inner, 0] = _in_order.py_func(trees.threshold[split])  # type: ignore[attr-defined]
        nodes[inner, 1] = slot[split] << 32 | len(trees.roots) + 2 * split
        return cls(nodes, trees.first_tree, trees.width, trees.unit)


@kernel
def _in_order(value: Any) -> Any:
    """Integers that compare as the floats do. Adding zero turns -0.0 into 0.0."""
    bits = np.float64(value + 0.0).view(np.int64)
    return bits ^ (bits >> 63 & _HIGHEST)


@kernel
def walk(x: np.ndarray, nodes: np.ndarray, first_tree: np.ndarray, width: int, unit: float) -> np.ndarray:
    outputs = len(first_tree) - 1
    out = np.empty(len(x) * outputs)
    # One allocation: the node in each tree, and then a row's slots and total in each line.
    scratch = np.empty((1 + min(len(x), _ROWS_AT_ONCE), max(2 * width + 2, _TREES_AT_ONCE)), np.int64)
    at, slots = scratch[0], scratch[1:]
    for start in range(0, len(x), _ROWS_AT_ONCE):
        rows = min(len(x) - start, _ROWS_AT_ONCE)
        for row in range(rows):
            slots[row, 0] = _LOWEST
            for j in range(width):
                value = x[start + row, j]
                slots[row, 2 * j + 1] = _HIGHEST if np.isnan(value) else _in_order(value)
                slots[row, 2 * j + 2] = _LOWEST if np.isnan(value) else _in_order(value)
        for output in range(outputs):
            for row in range(rows):
                slots[row, -1] = 0
            for first in range(first_tree[output], first_tree[output + 1], _TREES_AT_ONCE):
                count = min(first_tree[output + 1] - first, _TREES_AT_ONCE)
                for row in range(rows):
                    for tree in range(_TREES_AT_ONCE):
                        at[tree] = first + min(tree, count - 1)
                    links = _LOW_HALF + np.uint64(1)
                    while links >> _HALF:
                        links = np.uint64(0)
                        for tree in range(_TREES_AT_ONCE):
                            node = np.uint64(at[tree])
                            link = np.uint64(nodes[node, 1])
                            at[tree] = (link & _LOW_HALF) + np.uint64(
                                slots[row, link >> _HALF] > nodes[node, 0]
                            )
                            links |= link
                    total = 0
                    for tree in range(count):
                        total += nodes[np.uint64(at[tree]), 0]
                    slots[row, -1] += total
            for row in range(rows):
                out[(start + row) * outputs + output] = slots[row, -1] * unit
    return out

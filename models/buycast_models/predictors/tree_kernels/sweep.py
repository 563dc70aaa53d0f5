"""Many rows at a time: every split is tested on a block of rows at once, a byte a row.

As in QuickScorer (Lucchese and others, 2015), nothing walks down a tree. A value becomes its rank among
its feature's thresholds, and each split is a rule that moves some rows to another state.
"""

from typing import NamedTuple

import numpy as np

from buycast_models.compiled import kernel
from buycast_models.predictors.tree_kernels.exact import ExactTrees
from buycast_models.predictors.tree_kernels.lanes import LANES, apply_rules
from buycast_models.predictors.tree_kernels.pieces import cut_into_pieces

_TOP = 255
_FOUR_TIMES = 0x01010101
_CACHE_LINE = 64


class Sweep(NamedTuple):
    """The arguments of `sweep`. Each `first_` array ends with the total, so that neighbours give a range.

    A column of byte codes covers 255 of a feature's thresholds, and sends gaps one way.
    """

    cuts: np.ndarray  # each feature's thresholds in order, padded to one less than a power of two
    first_cut: np.ndarray  # of each feature
    columns: np.ndarray  # the rank that has code 0, and the code of a gap
    first_column: np.ndarray  # of each feature
    rules: np.ndarray
    leaves: np.ndarray
    first_rule: np.ndarray  # of each piece
    first_piece: np.ndarray  # of each output
    unit: float

    @classmethod
    def of(cls, trees: ExactTrees) -> "Sweep | None":
        """The layout, unless a tree is too deep for it."""
        rules, leaves, first_rule, first_piece = cut_into_pieces(trees.children, trees.leaves, trees.roots)
        if not len(rules):
            return None
        features, splits = np.arange(trees.width + 1), len(trees.feature)
        order = np.unique(trees.threshold, return_inverse=True)[1]
        distinct, place = np.unique(trees.feature * splits + order, return_inverse=True)
        first_distinct = distinct.searchsorted(features * splits)
        rank = place - first_distinct[trees.feature]
        first_cut = np.append(0, np.cumsum(2 ** np.frexp(np.diff(first_distinct))[1] - 1))
        cuts = np.full(first_cut[-1], np.inf)
        cuts[first_cut[trees.feature] + rank] = trees.threshold
        code = rank % _TOP
        keys = (trees.feature * splits + rank - code) * 2 + trees.gap_left
        columns, column = np.unique(keys, return_inverse=True)
        split, old, new = rules.T
        words = [column[split], code[split] * _FOUR_TIMES, old * _FOUR_TIMES, new * _FOUR_TIMES]
        return cls(
            cuts=cuts,
            first_cut=first_cut,
            columns=np.column_stack([columns // 2 % splits, np.where(columns % 2, 0, _TOP)]),
            first_column=columns.searchsorted(features * splits * 2),
            rules=np.column_stack(words).astype(np.uint32),
            leaves=leaves.copy(),
            first_rule=first_rule.copy(),
            first_piece=first_piece[trees.first_tree],
            unit=trees.unit,
        )


@kernel
def sweep(
    x: np.ndarray,
    cuts: np.ndarray,
    first_cut: np.ndarray,
    columns: np.ndarray,
    first_column: np.ndarray,
    rules: np.ndarray,
    leaves: np.ndarray,
    first_rule: np.ndarray,
    first_piece: np.ndarray,
    unit: float,
) -> np.ndarray:
    outputs = len(first_piece) - 1
    out = np.empty(len(x) * outputs)
    memory = np.zeros((len(columns) + 2) * LANES, np.uint8)
    aligned = memory[-np.int64(memory.ctypes.data) % _CACHE_LINE :]
    states, codes = aligned[:LANES], aligned[LANES:]
    values, ranks, totals = np.empty(LANES), np.empty(LANES, np.uint64), np.empty(LANES, np.int64)
    for start in range(0, len(x), LANES):
        block = x[start : start + LANES]
        rows = len(block)
        for feature in range(len(first_cut) - 1):
            if first_cut[feature] == first_cut[feature + 1]:
                continue
            for row in range(rows):
                values[row], ranks[row] = block[row, feature], 0
            _rank(values[:rows], cuts[first_cut[feature] : first_cut[feature + 1]], ranks)
            for column in range(first_column[feature], first_column[feature + 1]):
                base, gap, own = columns[column, 0], columns[column, 1], codes[column * LANES :]
                for row in range(rows):
                    code = min(max(np.int64(ranks[row]) - base, 0), _TOP)
                    own[row] = gap if np.isnan(values[row]) else code
        for output in range(outputs):
            for row in range(rows):
                totals[row] = 0
            for piece in range(first_piece[output], first_piece[output + 1]):
                first, stop = first_rule[piece], first_rule[piece + 1]
                apply_rules(states, codes, rules, first + 1, stop)  # type: ignore[call-arg]
                for row in range(rows):
                    totals[row] += leaves[np.uint64(first) + states[row]]
            for row in range(rows):
                out[(start + row) * outputs + output] = totals[row] * unit
    return out


@kernel
def _rank(values: np.ndarray, cuts: np.ndarray, ranks: np.ndarray) -> None:
    """Count the cuts below each value: binary searches in step, so that none waits for its last load."""
    level = 0
    while len(cuts) >> level:
        level += 1
    while level:
        level -= 1
        middle = cuts[(1 << level) - 1 :]
        for row in range(len(values)):
            # A shift, because LLVM turns a product into a branch on some processors: ten times slower.
            ranks[row] += np.uint64(middle[ranks[row]] < values[row]) << np.uint64(level)

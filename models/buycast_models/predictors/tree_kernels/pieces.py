"""Trees as lists of rules over one byte of state a row."""

import numpy as np

from buycast_models.compiled import kernel

_STATES = 255
# A piece may begin with a whole path from the root, and needs room to get further.
DEEPEST = 127


@kernel
def cut_into_pieces(
    children: np.ndarray, leaves: np.ndarray, roots: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each rule's (split, old state, new state) and leaf, each piece's first rule, each tree's first piece.

    A row starts a piece in state 0. Going left keeps its state, and going right at the piece's nth rule puts
    it in state n, so it ends in the state of its leaf. Rule 0 only holds the leaf of state 0. A tree with
    too many leaves becomes several pieces, in all of which but one a row finds a leaf of zero.
    There are no pieces if a tree is deeper than `DEEPEST`.
    """
    room = 3 * len(children) + len(roots)
    rules, values = np.zeros((room, 3), np.int64), np.zeros(room, np.int64)
    first_rule, first_piece = np.zeros(room + 1, np.int64), np.zeros(len(roots) + 1, np.int64)
    path, right_state = np.zeros(DEEPEST, np.int64), np.zeros(DEEPEST, np.int64)
    went_right = np.zeros(DEEPEST, np.int64)
    pieces = start = last = 0
    for tree in range(len(roots)):
        node, state, depth, written = roots[tree], 0, 0, 0
        while True:
            if node < 0:
                values[start + state] = leaves[~node]
                while depth and went_right[depth - 1]:
                    depth -= 1
                if not depth:
                    break
                went_right[depth - 1] = 1
                node, state, written = children[path[depth - 1], 1], right_state[depth - 1], depth
                continue
            if depth == DEEPEST:
                return rules[:0], values[:0], first_rule[:0], first_piece[:0]
            path[depth], went_right[depth] = node, 0
            node, depth = children[node, 0], depth + 1
            if last == _STATES - 1:
                pieces, start, last, state, written = pieces + 1, start + _STATES, 0, 0, 0
                first_rule[pieces] = start
            for level in range(written, depth):
                last += 1
                rules[start + last, 0], rules[start + last, 1] = path[level], state
                rules[start + last, 2] = right_state[level] = last
                state = last if went_right[level] else state
            written = depth
        pieces, start, last = pieces + 1, start + last + 1, 0
        first_rule[pieces], first_piece[tree + 1] = start, pieces
    return rules[:start], values[:start], first_rule[: pieces + 1], first_piece

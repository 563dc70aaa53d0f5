"""A post's words, pairs of words, and runs of one to five characters, hashed into columns.

Stored models depend on every detail here, so a change needs a new stored class.
"""

import re
from collections.abc import Sequence

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.features.posts.sparse import SparseRows
from buycast_models.tasks.spec import Progress, no_progress

# Words take the columns below this one, and runs of characters as many from it on.
FIRST_RUN = 2**20
_LONGEST_RUN = 5
# E-mail addresses, handles, links and long numbers can name a person, so only their presence is read.
_PERSONAL = re.compile(
    r"(?P<at>(?:(?<![a-z0-9_.+-])[a-z0-9_.+-]+)?@(?:[a-z0-9_]+(?:[.-][a-z0-9_]+)*|\w{1,20}))"
    r"|(?P<http>https?://[!-~]+)|(?P<number>\d(?:[ -]?\d){4,})"
)
_MASKS = {"at": "@", "http": "http", "number": "00000"}
# Each of these is a word by itself: punctuation, symbols, Japanese and Chinese characters, and emoji.
_ALONE = np.array(
    [(33, 47), (58, 64), (91, 96), (123, 126), (0x2000, 0x2BFF), (0x3000, 0x9FFF), (0x1F000, 0x1FAFF)]
)
_SPACE = ord(" ")
_MIX = 0x5851F42D4C957F2D


@stored("ngrams")
class Ngrams:
    """A value is 1 + log(count), shrunk for a long post. Nothing is learnt, so nothing leaks across folds.

    >>> int((Ngrams().read(["no, no"]).columns < FIRST_RUN).sum())  # "no", ",", "no ," and ", no"
    4
    """

    def read(self, texts: Sequence[str], progress: Progress = no_progress) -> SparseRows:
        padded = [
            f" {_PERSONAL.sub(lambda found: _MASKS[str(found.lastgroup)], t.casefold())} " for t in texts
        ]
        ends = np.cumsum([len(text) for text in padded], dtype=np.int64)
        codes = np.frombuffer("".join(padded).encode("utf-32-le"), np.int32)
        room = (_LONGEST_RUN + 2) * len(codes)
        columns, values = np.empty(room, np.int32), np.empty(room, np.float32)
        bounds = _count(codes, ends, columns, values)
        return SparseRows(bounds[:-1], bounds[1:], columns[: bounds[-1]], values[: bounds[-1]], 2 * FIRST_RUN)


@kernel
def _count(codes: np.ndarray, ends: np.ndarray, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    bounds = np.zeros(len(ends) + 1, np.int64)
    start = used = 0
    for post in range(len(ends)):
        text = codes[start : ends[post]]
        used = _merge(columns, values, used, _words(text, columns, used))
        used = _merge(columns, values, used, _runs(text, columns, used))
        bounds[post + 1], start = used, ends[post]
    return bounds


@kernel
def _words(text: np.ndarray, columns: np.ndarray, at: int) -> int:
    word = previous = 0
    was_alone = False
    for code in text:
        alone = False
        for kind in range(len(_ALONE)):
            alone |= _ALONE[kind, 0] <= code <= _ALONE[kind, 1]
        if word and (alone or was_alone or code == _SPACE):
            columns[at] = _column(word)
            at += 1
            if previous:
                columns[at] = _column(_mixed(previous >> 1, word))
                at += 1
            previous, word = word, 0
        if code != _SPACE:
            word = _mixed(word, np.int64(code))
        was_alone = alone
    return at


@kernel
def _runs(text: np.ndarray, columns: np.ndarray, at: int) -> int:
    for first in range(len(text)):
        run = 0
        for last in range(first, min(first + _LONGEST_RUN, len(text))):
            run = _mixed(run, np.int64(text[last]))
            columns[at] = FIRST_RUN + _column(run)
            at += 1
    return at


@kernel
def _merge(columns: np.ndarray, values: np.ndarray, start: int, end: int) -> int:
    """Keep one of each column between these places, with its value. Returns the new end."""
    size = 1
    while size < 2 * (end - start):
        size *= 2
    places, used = np.full(size, -1), start
    for at in range(start, end):
        column = columns[at]
        probe = column & (size - 1)
        while places[probe] >= 0 and columns[places[probe]] != column:
            probe = (probe + 1) & (size - 1)
        if places[probe] < 0:
            places[probe], columns[used], values[used] = used, column, 0
            used += 1
        values[places[probe]] += 1
    squares = 0.0
    for at in range(start, used):
        if values[at] > 1:
            values[at] = 1 + np.log(values[at])
        squares += values[at] ** 2
    # Short of unit length, because a longer post holds somewhat more evidence.
    shrink = squares**-0.4
    for at in range(start, used):
        values[at] *= shrink
    return used


@kernel
def _mixed(state: int, code: int) -> int:
    state = (state + code + 1) * _MIX
    return state ^ (state >> 32)


@kernel
def _column(state: int) -> int:
    return (state * _MIX >> 40) & (FIRST_RUN - 1)

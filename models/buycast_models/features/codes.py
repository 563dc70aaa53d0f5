"""Tables that are keyed by ascending codes."""

from collections.abc import Iterable

import numpy as np

from buycast_models.compiled import subroutine


def sum_by_code(parts: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Add up (codes, integers) from several partitions. Integers give one sum however they are split."""
    codes, values = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    distinct, index = np.unique(codes, return_inverse=True)
    sums = np.zeros((len(distinct), *values.shape[1:]), np.int64)
    np.add.at(sums, index, values)
    return distinct, sums


@subroutine
def position(codes: np.ndarray, code: int) -> int:
    """Where `code` is among ascending `codes`, or -1."""
    low, high = 0, len(codes)
    while low < high:
        middle = (low + high) >> 1
        if codes[middle] < code:
            low = middle + 1
        else:
            high = middle
    return low if low < len(codes) and codes[low] == code else -1


@subroutine
def place_of(codes: np.ndarray, code: int) -> int:
    """The position of a code among ascending codes, or their count if it is absent."""
    return position(codes, code) % (len(codes) + 1)

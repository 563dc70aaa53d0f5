"""The one way that loops are compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba

_compiled = partial(numba.njit, cache=True, nogil=True, error_model="numpy")


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and release the GIL so that threads use every core."""
    return _compiled(function)


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that makes no array, and so need not count references to those that it is given.

    Called for each event, a kernel spends half its time on those atomic counts.
    """
    return _compiled(function, _nrt=False)

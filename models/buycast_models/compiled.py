"""The one way that loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and release the GIL so that threads use every core."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)

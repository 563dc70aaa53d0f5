"""Independent pieces of work, run wherever joblib is pointed: threads by default, or a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def run_each(calls: Iterable[Callable[[], T]]) -> Iterator[T]:
    """Yield each call's result in order. A call must be picklable and use one thread."""
    from joblib import Parallel, delayed

    return Parallel(n_jobs=-1, prefer="threads", return_as="generator")(delayed(call)() for call in calls)

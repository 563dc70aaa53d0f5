"""Independent pieces of work, run side by side: in threads, or wherever `running_on` sends them."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
Runner = Callable[[Iterable[Callable[[], Any]]], Iterator[Any]]


def _in_threads(calls: Iterable[Callable[[], T]]) -> Iterator[T]:
    from joblib import Parallel, delayed

    return Parallel(n_jobs=-1, prefer="threads", return_as="generator")(delayed(call)() for call in calls)


_runner: ContextVar[Runner] = ContextVar("runner", default=_in_threads)


def run_each(calls: Iterable[Callable[[], T]]) -> Iterator[T]:
    """Yield each call's result in order. A call must be picklable and use one thread.

    >>> list(run_each([int, str]))
    [0, '']
    """
    return _runner.get()(calls)


@contextmanager
def running_on(runner: Runner) -> Iterator[None]:
    """Give this thread's `run_each` to `runner`. A call's own `run_each` stays on its machine."""
    token = _runner.set(runner)
    try:
        yield
    finally:
        _runner.reset(token)


def hold_libraries_to_one_thread() -> None:
    """Sums then add up in one order, which makes a model independent of the machine's size."""
    from threadpoolctl import threadpool_limits

    # The first is for libraries that load later, and the second for those that have.
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    threadpool_limits(1)


def one_blas_thread() -> AbstractContextManager[Any]:
    """For a while only, in a process that is the user's."""
    return _loaded_libraries().limit(limits=1, user_api="blas")


@cache
def _loaded_libraries() -> Any:
    """Finding them takes as long as a small fit."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()

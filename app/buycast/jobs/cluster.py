"""A job's parallel work on a Dask cluster.

It does not go through joblib's Dask backend, which waits for ever for a call that was cancelled or that
killed its workers, and which would also send scikit-learn's inner loops over the network.
"""

import pickle
import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

import cloudpickle
import dask
from distributed import Client, Future, KilledWorker, wait
from distributed.client import ClosedClientError

from buycast.errors import Problem
from buycast_models.parallel import hold_libraries_to_one_thread, running_on

_CONNECT_SECONDS = 15
_POLL_SECONDS = 10
_WORKER_WAIT_SECONDS = 60
_LOST = "the Dask scheduler was lost; start it again, then train again"


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise Problem("no Dask scheduler answers at BUYCAST_DASK_ADDRESS; start it, or unset that") from None
    # A call carries its rows, so that Dask can run it again when a worker dies.
    large_calls = {"distributed.admin.large-graph-warning-threshold": "1TB"}
    with client, dask.config.set(large_calls), running_on(partial(_run_each, client)):
        yield


def _run_each(client: Client, calls: Iterable[Callable[[], Any]]) -> Iterator[Any]:
    """Only a few calls are ahead of the one awaited, which bounds the memory that they take."""
    sent: deque[Future] = deque()
    try:
        ahead = 2 * _slots(client)
        for call in calls:
            key = f"buycast-{secrets.token_hex(16)}"
            sent.append(client.submit(_call, cloudpickle.dumps(call), key=key))
            if len(sent) > ahead:
                yield _result(client, sent.popleft())
        while sent:
            yield _result(client, sent.popleft())
    except KilledWorker:
        raise Problem(
            "a part of the job keeps killing its Dask worker, most likely for lack of memory; add some"
        ) from None
    except (CancelledError, ClosedClientError):
        raise Problem(_LOST) from None


def _slots(client: Client) -> int:
    try:
        client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        return sum(client.nthreads().values())
    except TimeoutError:
        raise Problem("the Dask cluster has no worker; start one, or unset BUYCAST_DASK_ADDRESS") from None
    except OSError:
        raise Problem(_LOST) from None


def _result(client: Client, future: Future) -> Any:
    while True:
        try:
            wait(future, timeout=_POLL_SECONDS)
        except TimeoutError:
            _slots(client)  # which raises if no worker is left
        else:
            return pickle.loads(future.result())


def _call(pickled: bytes) -> bytes:
    """Bytes both ways: Dask's own transport may leave arrays read-only, and kernels would compile anew."""
    call = pickle.loads(pickled)
    hold_libraries_to_one_thread()
    return cloudpickle.dumps(call())

"""The process that does a job's work. Only it imports the training libraries."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pkgutil import resolve_name

from buycast.database.engine import Database
from buycast.errors import Problem
from buycast.jobs.attempts import Attempt
from buycast.logs import log
from buycast.settings import Settings
from buycast_models.errors import ArtifactError, DataError
from buycast_models.tasks.spec import Progress

_WORK = {"train": "buycast.registry.training:train", "assess": "buycast.quality.assessment:assess"}
_OUTAGE_TRIES = 5
_OUTAGE_PAUSE_SECONDS = 3


def run(settings: Settings, attempt: Attempt, reports: Connection) -> None:
    os.nice(10)  # scoring comes first
    # Fits run side by side with one thread each, which also makes a model independent of the machine's size.
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    os.environ["BUYCAST_DATA_DIR"] = str(settings.data_dir)
    sending = threading.Lock()

    def progress(share: float, stage: str) -> None:
        with sending:
            reports.send((min(share, 0.99), stage))

    try:
        with _cluster(settings):
            _work(Database(settings.url), attempt, progress)
    except (DataError, ArtifactError, Problem) as error:
        reports.send(str(error))
    except MemoryError:
        reports.send("training ran out of memory; add memory or train on less data")
    except Exception as error:
        log.exception("job failed", extra={"fields": {"job": attempt.job_id}})
        reports.send(f"an unexpected {type(error).__name__} stopped the job; the worker's log has its trace")


def _work(database: Database, attempt: Attempt, progress: Progress) -> None:
    from buycast.jobs.service import get_job

    for tries_left in reversed(range(_OUTAGE_TRIES)):
        try:
            job = get_job(database, attempt.job_id)
            resolve_name(_WORK[job.kind])(database, job, attempt, progress)
            return
        except database.outages as error:
            if not tries_left:
                raise Problem(f"the database failed: {getattr(error, 'orig', error)}") from None
            progress(0, "waiting for the database")
            time.sleep(_OUTAGE_PAUSE_SECONDS)


@contextmanager
def _cluster(settings: Settings) -> Iterator[None]:
    """Point joblib, through which all parallel work goes, at the Dask cluster if there is one."""
    if not settings.dask_address:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise Problem('BUYCAST_DASK_ADDRESS is set but Dask is missing; run pip install ".[dask]"') from None
    try:
        client = Client(settings.dask_address, timeout=15)
    except OSError:
        raise Problem("no Dask scheduler answers at BUYCAST_DASK_ADDRESS; start it, or unset that") from None
    with client, parallel_config(backend="dask", wait_for_workers_timeout=60):
        yield

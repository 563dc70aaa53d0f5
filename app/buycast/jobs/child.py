"""The process that does a job's work. Only it imports the training libraries."""

import os
import threading
from contextlib import AbstractContextManager, nullcontext
from multiprocessing.connection import Connection
from pkgutil import resolve_name

from buycast.database.engine import Database
from buycast.database.patience import patiently
from buycast.errors import Problem
from buycast.jobs.attempts import Attempt
from buycast.jobs.service import get_job
from buycast.logs import log
from buycast.settings import Settings
from buycast_models.errors import ArtifactError, DataError
from buycast_models.parallel import hold_libraries_to_one_thread
from buycast_models.tasks.spec import Progress

_WORK = {"train": "buycast.registry.training:train", "assess": "buycast.quality.assessment:assess"}


def run(settings: Settings, attempt: Attempt, reports: Connection) -> None:
    os.nice(10)  # scoring comes first
    hold_libraries_to_one_thread()
    os.environ["BUYCAST_DATA_DIR"] = str(settings.data_dir)
    database, sending = Database(settings.url), threading.Lock()

    def progress(share: float, stage: str) -> None:
        with sending:
            reports.send((min(share, 0.99), stage))

    try:
        with _cluster(settings):
            patiently(database, lambda: _work(database, attempt, progress))
    except (DataError, ArtifactError, Problem) as error:
        reports.send(str(error))
    except MemoryError:
        reports.send("training ran out of memory; add memory or train on less data")
    except Exception as error:
        log.exception("job failed", extra={"fields": {"job": attempt.job_id}})
        reports.send(f"an unexpected {type(error).__name__} stopped the job; the worker's log has its trace")


def _work(database: Database, attempt: Attempt, progress: Progress) -> None:
    job = get_job(database, attempt.job_id)
    resolve_name(_WORK[job.kind])(database, job, attempt, progress)


def _cluster(settings: Settings) -> AbstractContextManager[None]:
    if not settings.dask_address:
        return nullcontext()
    try:
        from buycast.jobs.cluster import on_cluster
    except ImportError:
        raise Problem('BUYCAST_DASK_ADDRESS is set but Dask is missing; run pip install ".[dask]"') from None
    return on_cluster(settings.dask_address)

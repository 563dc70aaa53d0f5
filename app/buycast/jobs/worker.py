"""A worker: it runs one job at a time, and does the upkeep that needs no request."""

import signal
import threading
from collections.abc import Callable

from buycast.database.engine import Database
from buycast.database.migrate import open_database
from buycast.datasets.compaction import Compactor
from buycast.jobs.queue import POLL_SECONDS, JobQueue
from buycast.jobs.supervisor import Supervisor
from buycast.jobs.takeover import Takeover
from buycast.logs import event, log
from buycast.quality.service import submit_due_assessments
from buycast.schedules.service import submit_due_trainings
from buycast.settings import Settings


def work(settings: Settings) -> None:
    """Run until SIGTERM or Ctrl-C. A job that is running then goes back to the queue."""
    stopping = threading.Event()
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: stopping.set())
    database = open_database(settings)
    supervisor, takeover = Supervisor(database, settings, stopping), Takeover(database)
    queue = JobQueue(database, settings, supervisor.run)
    chores: list[tuple[float, Callable[[], None]]] = [
        (POLL_SECONDS, queue.fill),
        (1, lambda: takeover.look(queue.claimed())),
        (2, lambda: submit_due_trainings(database, settings)),
        (30, lambda: submit_due_assessments(database, settings)),
        (60, Compactor(database).compact),
    ]
    for seconds, chore in chores:
        threading.Thread(target=_repeat, args=(chore, seconds, database, stopping), daemon=True).start()
    event("worker ready")
    stopping.wait()
    with supervisor.busy:
        queue.close()


def _repeat(chore: Callable[[], None], seconds: float, database: Database, stopping: threading.Event) -> None:
    while not stopping.wait(seconds):
        try:
            chore()
        except database.outages:
            stopping.wait(1)
        except Exception:
            log.exception("upkeep failed")

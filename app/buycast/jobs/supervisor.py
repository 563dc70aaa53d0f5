"""Running one attempt in a child process, so that it can be stopped and a crash fails one job."""

import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.jobs.attempts import Attempt
from buycast.logs import event
from buycast.processes import Pipe, start_child
from buycast.settings import Settings

_BEAT_SECONDS = 0.5


class Supervisor:
    def __init__(self, database: Database, settings: Settings, stopping: threading.Event) -> None:
        self._database, self._settings, self._stopping = database, settings, stopping
        self.busy = threading.Lock()

    def run(self, attempt: Attempt) -> None:
        with self.busy:
            if self._stopping.is_set():
                self._record(attempt.requeue)
            elif self._record(attempt.start):
                event("job started", job=attempt.job_id, attempt=attempt.number)
                self._run_child(attempt)
                event("job ended", job=attempt.job_id, attempt=attempt.number)

    def _run_child(self, attempt: Attempt) -> None:
        reports, child_end = Pipe(duplex=False)
        child = start_child("buycast.jobs.child:run", self._settings, attempt, child_end)
        child_end.close()
        try:
            error = self._follow(attempt, reports)
        finally:
            child.kill()
            child.join()
            reports.close()
        # A service manager may signal every process at once, and the child can be the first to hear.
        if self._stopping.is_set() or child.exitcode == -signal.SIGTERM:
            self._record(attempt.requeue)
        else:
            # This changes nothing if the child marked the job as succeeded, or the job was cancelled.
            self._record(lambda connection: attempt.fail(connection, error or _crash(child.exitcode)))

    def _follow(self, attempt: Attempt, reports: Connection) -> str | None:
        """Relay progress until the child ends or must be ended. Return the error that it reported, if any."""
        progress, stage = 0.0, "starting"
        while not self._stopping.is_set():
            next_beat = time.monotonic() + _BEAT_SECONDS
            while (left := next_beat - time.monotonic()) > 0 and reports.poll(left):
                try:
                    report = reports.recv()
                except EOFError:
                    return None
                if isinstance(report, str):
                    return report
                progress, stage = max(progress, report[0]), report[1]
            if not self._record(lambda connection: attempt.beat(connection, progress, stage)):  # noqa: B023
                break
        return None

    def _record(self, change: Callable[[sa.Connection], bool]) -> bool:
        """Wait out a database that is away, since giving up would leave the job running."""
        while True:
            try:
                with self._database.transaction() as connection:
                    return change(connection)
            except self._database.outages:
                if self._stopping.wait(1):
                    return False


def _crash(exit_code: int | None) -> str:
    if exit_code == -signal.SIGKILL:
        return "the training process was killed, most likely for lack of memory; add some or use less data"
    return f"the training process crashed with exit code {exit_code}; the worker's log may say why"

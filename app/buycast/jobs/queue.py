"""The durable queue, DBOS, which hands each attempt to exactly one worker.

The API only writes the jobs table, so a job and its place in the queue never have to commit together:
workers enqueue what they find there, under the attempt's name, which makes doing so twice harmless.
"""

import secrets
from collections.abc import Callable

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer, SetWorkflowID

from buycast.database.engine import Database
from buycast.jobs.attempts import Attempt
from buycast.jobs.service import UNFINISHED
from buycast.jobs.tables import jobs
from buycast.settings import Settings

POLL_SECONDS = 0.2
_NAME = "jobs"


class JobQueue:
    def __init__(self, database: Database, settings: Settings, run: Callable[[Attempt], None]) -> None:
        self._database = database
        self._enqueued: set[Attempt] = set()
        # On SQLite it has a file of its own, so that a long import does not hold it up.
        url = f"sqlite:///{database.engine.url.database}-queue" if database.is_sqlite else settings.url
        DBOS(
            config={
                "name": "buycast",
                "system_database_url": url,
                "sys_db_pool_size": 4,
                # Pinned, so that jobs queued by one release run on the next.
                "application_version": "1",
                # Never reused: `Takeover` recovers a dead worker's job whether or not that worker returns.
                "executor_id": secrets.token_hex(8),
                "serializer": DBOSPortableJSONSerializer(),
                "use_listen_notify": False,
                "log_level": "ERROR",
            }
        )

        @DBOS.workflow(name="run_attempt")
        def run_attempt(name: str) -> None:
            run(Attempt.named(name))

        self._workflow = run_attempt
        DBOS.launch()
        self._queue = DBOS.register_queue(_NAME, worker_concurrency=1, polling_interval_sec=POLL_SECONDS)

    def fill(self) -> None:
        query = "SELECT id, attempt FROM jobs WHERE status = 'queued' ORDER BY created_at"
        waiting = [Attempt(*row) for row in self._database.rows(query)]
        for attempt in waiting:
            if attempt not in self._enqueued:
                with SetWorkflowID(str(attempt)):
                    self._queue.enqueue(self._workflow, str(attempt))
        self._enqueued = set(waiting)

    def claimed(self) -> set[Attempt]:
        """The open attempts that have left the queue."""
        names = [
            str(Attempt(*row))
            for row in self._database.all(sa.select(jobs.c.id, jobs.c.attempt).where(UNFINISHED))
        ]
        found = DBOS.list_workflows(workflow_ids=names, load_input=False, load_output=False) if names else []
        return {Attempt.named(workflow.workflow_id) for workflow in found if workflow.status != "ENQUEUED"}

    def close(self) -> None:
        DBOS.destroy()

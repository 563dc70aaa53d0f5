"""One try at a job. Every change names the attempt, so a worker that lost the job can change nothing."""

from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa

from buycast.jobs.service import UNFINISHED, ending
from buycast.jobs.tables import jobs
from buycast.times import now

_MOST_WORKERS_LOST = 3


@dataclass(frozen=True)
class Attempt:
    job_id: str
    number: int

    def __str__(self) -> str:
        return f"{self.job_id}-{self.number}"

    @classmethod
    def named(cls, name: str) -> Self:
        job_id, _, number = name.partition("-")
        return cls(job_id, int(number))

    def start(self, connection: sa.Connection) -> bool:
        return self._update(connection, status="running", stage="starting", started_at=now())

    def beat(self, connection: sa.Connection, progress: float, stage: str) -> bool:
        return self._update(connection, beat=jobs.c.beat + 1, progress=progress, stage=stage)

    def succeed(self, connection: sa.Connection, version: int | None = None) -> bool:
        return self._update(connection, **ending("succeeded", progress=1.0, version=version))

    def fail(self, connection: sa.Connection, error: str) -> bool:
        return self._update(connection, **ending("failed", error=error.replace("\0", "")))

    def requeue(self, connection: sa.Connection, **columns: Any) -> bool:
        waiting = {"status": "queued", "stage": "waiting for a worker", "progress": 0.0}
        return self._update(connection, attempt=self.number + 1, **waiting, **columns)

    def lose_worker(self, connection: sa.Connection, lost_before: int) -> bool:
        if lost_before + 1 < _MOST_WORKERS_LOST:
            return self.requeue(connection, workers_lost=lost_before + 1)
        return self.fail(
            connection,
            f"its worker died {_MOST_WORKERS_LOST} times while running it, most likely for lack of memory; "
            "give the worker more memory or train on less data",
        )

    def _update(self, connection: sa.Connection, **columns: Any) -> bool:
        """False if the job was cancelled, finished or taken over meanwhile."""
        mine = jobs.update().where(jobs.c.id == self.job_id, jobs.c.attempt == self.number, UNFINISHED)
        return connection.execute(mine.values(columns)).rowcount == 1

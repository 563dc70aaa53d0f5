"""Finding jobs whose worker has died."""

from collections.abc import Collection

import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.jobs.attempts import Attempt
from buycast.jobs.service import UNFINISHED
from buycast.jobs.tables import jobs
from buycast.logs import event

_SILENT_LOOKS = 8


class Takeover:
    """Silence is counted in looks, a second apart, that could themselves write.

    Neither clocks that differ nor a database that is locked or away make a live worker look dead.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._silence: dict[tuple[Attempt, int], int] = {}

    def look(self, claimed: Collection[Attempt]) -> None:
        """`claimed` left the queue, and may have lost their worker before they were marked as running."""
        rows = self._database.all(sa.select(jobs).where(UNFINISHED))
        held = {
            (attempt, row.beat): row.workers_lost
            for row in rows
            if (attempt := Attempt(row.id, row.attempt)) in claimed or row.status == "running"
        }
        if not held:
            self._silence = {}
            return
        with self._database.transaction() as connection:
            self._silence = {state: self._silence.get(state, 0) + 1 for state in held}
            for (attempt, beat), looks in self._silence.items():
                if looks >= _SILENT_LOOKS and attempt.lose_worker(connection, held[attempt, beat]):
                    event("job lost its worker", job=attempt.job_id, attempt=attempt.number)

"""Outlasting a database that restarts, for work that nobody is waiting on."""

import time
from collections.abc import Callable
from contextlib import suppress

from buycast.database.engine import Database
from buycast.errors import Problem

_TRIES = 5
_PAUSE_SECONDS = 1


def patiently(database: Database, work: Callable[[], object]) -> None:
    """Run `work` again after each outage, however long. It must be harmless to do twice.

    The tries are counted because some faults, such as a full disk, leave the database answering.
    """
    for tries_left in reversed(range(_TRIES)):
        try:
            work()
            return
        except database.outages as error:
            if not tries_left:
                raise Problem(
                    f"the database failed {_TRIES} times: {getattr(error, 'orig', error)}"
                ) from None
        _wait_for(database)


def _wait_for(database: Database) -> None:
    while True:
        time.sleep(_PAUSE_SECONDS)
        with suppress(*database.outages), database.transaction():
            return

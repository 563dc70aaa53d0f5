"""How a change to keys or live versions reaches every process that keeps them in memory."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.database.schema import catalog

# A process trusts its copy for this long before it asks the database again.
TRUST_SECONDS = 0.02


@contextmanager
def catalog_change(database: Database) -> Iterator[sa.Connection]:
    """A transaction that is in force on every replica by the time it returns. These run one at a time."""
    with database.transaction() as connection:
        connection.execute(catalog.update().values(revision=catalog.c.revision + 1))
        yield connection
    time.sleep(TRUST_SECONDS)


def current_revision(database: Database) -> int:
    return database.rows("SELECT revision FROM catalog")[0][0]

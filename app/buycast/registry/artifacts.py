"""Fitted models in the database."""

from functools import partial
from typing import TYPE_CHECKING

import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.registry.tables import blobs, version_blobs
from buycast_models import artifact
from buycast_models.errors import ArtifactError

if TYPE_CHECKING:
    from buycast_models.scorers.base import Model


def store_blobs(connection: sa.Connection, version_id: int, contents: dict[str, bytes]) -> None:
    held = set(connection.scalars(sa.select(blobs.c.checksum).where(blobs.c.checksum.in_(contents))))
    for checksum, data in contents.items():
        if checksum not in held:
            connection.execute(blobs.insert().values(checksum=checksum, data=data))
        connection.execute(version_blobs.insert().values(version_id=version_id, checksum=checksum))


def delete_unused_blobs(connection: sa.Connection) -> None:
    connection.execute(blobs.delete().where(blobs.c.checksum.not_in(sa.select(version_blobs.c.checksum))))


def load_model(database: Database, checksum: str) -> "Model":
    return artifact.load(_blob(database, checksum), partial(_blob, database))


def _blob(database: Database, checksum: str) -> bytes:
    rows = database.rows("SELECT data FROM blobs WHERE checksum = ?", checksum)
    if not rows or not isinstance(rows[0][0], bytes) or artifact.checksum(rows[0][0]) != checksum:
        raise ArtifactError("the stored version is damaged; promote another, train again or restore a backup")
    return rows[0][0]

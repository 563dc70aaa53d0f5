import hashlib
import secrets
from typing import get_args

import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.database.revision import catalog_change
from buycast.errors import NotFound
from buycast.keys.schemas import Key, KeyRequest, NewKey, Scope
from buycast.keys.tables import keys
from buycast.settings import Settings
from buycast.times import now

_ALL_SCOPES = frozenset(get_args(Scope))


def digest(key: bytes) -> str:
    """Keys are long and random, so a fast hash is enough."""
    return hashlib.sha256(key).hexdigest()


def create_key(database: Database, request: KeyRequest) -> NewKey:
    with catalog_change(database) as connection:
        return _insert(connection, request)


def create_first_key(database: Database) -> str | None:
    """An admin key, unless one is in force already."""
    with catalog_change(database) as connection:
        in_force = connection.scalars(sa.select(keys.c.scopes).where(keys.c.revoked_at.is_(None))).all()
        if any("admin" in scopes for scopes in in_force):
            return None
        return _insert(connection, KeyRequest(name="first admin key", scopes=["admin"])).key


def list_keys(database: Database) -> list[Key]:
    return [Key(**row._mapping) for row in database.all(sa.select(keys).order_by(keys.c.created_at))]


def revoke_key(database: Database, key_id: str) -> None:
    revocation = (
        keys.update().where(keys.c.id == key_id).values(revoked_at=sa.func.coalesce(keys.c.revoked_at, now()))
    )
    with catalog_change(database) as connection:
        if not connection.execute(revocation).rowcount:
            raise NotFound(f"there is no key with the id {key_id!r}; GET /v1/keys lists them")


def scopes_by_digest(database: Database, settings: Settings) -> dict[str, frozenset[str]]:
    rows = database.all(sa.select(keys.c.digest, keys.c.scopes).where(keys.c.revoked_at.is_(None)))
    granted = {row.digest: _ALL_SCOPES if "admin" in row.scopes else frozenset(row.scopes) for row in rows}
    if settings.api_key:
        granted[digest(settings.api_key.get_secret_value().encode())] = _ALL_SCOPES
    return granted


def _insert(connection: sa.Connection, request: KeyRequest) -> NewKey:
    key = NewKey(
        id=secrets.token_hex(6), key=f"bc_{secrets.token_hex(24)}", created_at=now(), **dict(request)
    )
    stored = {"id": key.id, "digest": digest(key.key.encode()), "created_at": key.created_at, **dict(request)}
    connection.execute(keys.insert().values(stored))
    return key

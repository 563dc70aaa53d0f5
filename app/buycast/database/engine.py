import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from buycast.database.raw import Raw, raw_for

Row = sa.Row[*tuple[Any, ...]]

# SQLite has one writer at a time, and a large import holds that place while it commits.
_WRITE_WAIT_SECONDS = 60
_SQLITE_SETTINGS = (
    "PRAGMA synchronous = FULL",  # an acknowledged write survives a power cut
    "PRAGMA foreign_keys = ON",
    "PRAGMA secure_delete = ON",  # a deleted customer leaves no bytes behind
    "PRAGMA journal_size_limit = 67108864",
    "PRAGMA wal_autocheckpoint = 16000",  # pages; an upload below this is answered before its checkpoint
    "PRAGMA cache_size = -16000",
)
_POSTGRES_SETTINGS = (
    # Every query is written for an index, and a plan made for a small table is kept while the table grows.
    "SET enable_seqscan = off",
    "SET plan_cache_mode = force_generic_plan",
    "SET jit = off",  # which the cost of an unavoidable scan would now set off
    # The default compression is most of the cost of storing and reading events.
    "SELECT set_config(name, 'lz4', false) FROM pg_settings "
    "WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)",
)
# Without these, a server that vanishes without closing its connections is waited for for hours.
_POSTGRES_TIMEOUTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 4,
    "tcp_user_timeout": 60_000,
}


class Database:
    def __init__(self, url: str) -> None:
        self.url = url
        self.is_sqlite = url.startswith("sqlite")
        self._connect_args: dict[str, Any] = (
            {"timeout": _WRITE_WAIT_SECONDS, "isolation_level": None, "check_same_thread": False}
            if self.is_sqlite
            else _POSTGRES_TIMEOUTS
        )
        self.engine = sa.create_engine(
            url,
            connect_args=self._connect_args,
            pool_size=5,
            max_overflow=15,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,
            json_serializer=lambda value: orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
        )
        sa.event.listen(self.engine, "connect", self._configure)
        driver: Any = self.engine.dialect.loaded_dbapi
        # What "try again later" looks like, from SQLAlchemy or straight from the driver.
        self.outages = (sa.exc.OperationalError, sa.exc.TimeoutError, driver.OperationalError)
        self._readers: list[Raw] = []

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, such as a Dask worker, opens its own connections."""
        return _shared, (self.url,)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """A write transaction. On SQLite it takes the lock at once, which stands in for row locks."""
        with self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def all(self, statement: sa.Executable) -> list[Row]:
        with self.engine.connect() as connection:
            return list(connection.execute(statement))

    def first(self, statement: sa.Executable) -> Row | None:
        return next(iter(self.all(statement)), None)

    def rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        """One read through the driver, as `Raw.rows`, in a few microseconds."""
        try:
            reader, reused = self._readers.pop(), True
        except IndexError:
            reader, reused = self._open_reader(), False
        try:
            rows = reader.rows(sql, *values)
        except Exception as error:
            reader.connection.close()
            if reused and isinstance(error, self.outages):  # it was opened before the server restarted
                return self.rows(sql, *values)
            raise
        self._readers.append(reader)
        return rows

    def checkpoint(self) -> None:
        """Move SQLite's write-ahead log into its file now, so that no later commit has to."""
        if self.is_sqlite:
            with suppress(*self.outages):
                self.rows("PRAGMA wal_checkpoint(PASSIVE)")

    def forget_deleted(self) -> None:
        """Empty SQLite's write-ahead log, which still holds the pages of what was just deleted."""
        deadline = time.monotonic() + _WRITE_WAIT_SECONDS
        # SQLite waits for readers and writers here, but gives up at once on another checkpoint.
        while (
            self.is_sqlite
            and self.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
            and time.monotonic() < deadline
        ):
            time.sleep(0.01)

    def close(self) -> None:
        while self._readers:
            self._readers.pop().connection.close()
        self.engine.dispose()

    def _open_reader(self) -> Raw:
        dialect = self.engine.dialect
        arguments, keywords = dialect.create_connect_args(self.engine.url)
        connection: Any = dialect.connect(*arguments, **{**keywords, **self._connect_args})
        self._configure(connection)
        if not self.is_sqlite:
            connection.autocommit = True
        return raw_for(dialect, connection)

    def _configure(self, connection: Any, _record: object = None) -> None:
        for statement in _SQLITE_SETTINGS if self.is_sqlite else _POSTGRES_SETTINGS:
            connection.execute(statement)
        connection.commit()


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has the `on_conflict` methods."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


@cache
def _shared(url: str) -> Database:
    return Database(url)

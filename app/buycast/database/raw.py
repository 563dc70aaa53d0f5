"""SQL straight through the driver, for the paths where SQLAlchemy's work would be most of the cost.

Statements use `?` for a value, `IN ?` for a list of integers, and `JOINED(column)` for blobs end to end.
A SELECT has at most one list, and any groups that it makes lie within one of the list's values.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count
from typing import Any

import orjson
import sqlalchemy as sa

_JOINED = re.compile(r"JOINED\((\w+)\)")
_LISTED = re.compile(r"IN (\$\d+)")


class Raw(ABC):
    def __init__(self, connection: Any) -> None:
        self.connection = connection

    @abstractmethod
    def rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def insert(self, table: sa.Table, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None: ...


class _Sqlite(Raw):
    def rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        if "IN ?" in sql:
            values = tuple(_json(v) if isinstance(v, list) else v for v in values)
        return self.connection.execute(_for_sqlite(sql), values).fetchall()

    def insert(self, table: sa.Table, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        marks = ", ".join("?" * len(columns))
        self.connection.executemany(f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES ({marks})", rows)


class _Postgres(Raw):
    def rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        import psycopg

        if "IN ?" in sql:  # as text, because psycopg looks at each item of a list in Python
            values = tuple(f"{{{_json(sorted(set(v)))[1:-1]}}}" if isinstance(v, list) else v for v in values)
        return psycopg.RawCursor(self.connection).execute(_for_postgres(sql), values, binary=True).fetchall()

    def insert(self, table: sa.Table, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        types = {int: "int8", str: "text", bytes: "bytea", float: "float8"}
        statement = f"COPY {table.name} ({', '.join(columns)}) FROM STDIN (FORMAT BINARY)"
        with self.connection.cursor() as cursor, cursor.copy(statement) as copy:
            copy.set_types([types[table.c[name].type.python_type] for name in columns])
            for row in rows:
                copy.write_row(row)


@cache
def _for_sqlite(sql: str) -> str:
    return _JOINED.sub(r"CAST(group_concat(\1, '') AS BLOB)", sql).replace(
        "IN ?", "IN (SELECT value FROM json_each(?))"
    )


@cache
def _for_postgres(sql: str) -> str:
    """A list is looked up value by value.

    Left to itself, the planner scans all of a dataset that its statistics take for small, as any new one is.
    """
    numbers = count(1)
    sql = re.sub(r"\?", lambda _: f"${next(numbers)}", _JOINED.sub(r"string_agg(\1, ''::bytea)", sql))
    if (listed := _LISTED.search(sql)) and sql.lstrip().startswith("SELECT"):
        of_one = _LISTED.sub("= wanted", sql)  # the offset keeps the planner from making it a join again
        return f"SELECT found.* FROM unnest({listed[1]}::bigint[]) wanted, LATERAL ({of_one} OFFSET 0) found"
    return _LISTED.sub(r"= ANY(\1::bigint[])", sql)


def _json(numbers: list[int]) -> str:
    return orjson.dumps(numbers).decode()


def raw_for(dialect: sa.Dialect, driver_connection: Any) -> Raw:
    return (_Sqlite if dialect.name == "sqlite" else _Postgres)(driver_connection)


def raw(connection: sa.Connection) -> Raw:
    """The driver's view of a SQLAlchemy connection, inside the same transaction."""
    return raw_for(connection.dialect, connection.connection.driver_connection)

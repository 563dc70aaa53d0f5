"""A copy of the SQLite database, taken while the service runs."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import make_url

from buycast.errors import Conflict, NotFound
from buycast.settings import Settings


def back_up(settings: Settings, target: Path) -> None:
    """The copy is of one moment and holds no deleted data. It gets its name only once it is whole."""
    url = make_url(settings.url)
    if url.get_backend_name() != "sqlite":
        raise Conflict("this copies SQLite only; on Postgres run pg_dump --format=custom --file=FILE URL")
    if not Path(source := url.database or "").is_file():
        raise NotFound(f"there is no database at {source}; set BUYCAST_DATA_DIR")
    if target.exists():
        raise Conflict(f"{target} exists; choose another name")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
        (copy := Path(folder, "copy")).touch(mode=0o600)
        try:
            with closing(sqlite3.connect(source)) as connection:
                connection.execute("VACUUM INTO ?", [str(copy)])
        except sqlite3.DatabaseError as error:
            raise Conflict(f"no backup was written: {error}") from None
        with copy.open("rb") as written:
            os.fsync(written.fileno())
        copy.rename(target)

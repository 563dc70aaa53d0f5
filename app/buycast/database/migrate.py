import time
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from buycast.database.engine import Database
from buycast.errors import Conflict
from buycast.logs import event
from buycast.settings import Settings

_POSTGRES_LOCK = 0x62757963617374
_START_TRIES = 30


def open_database(settings: Settings) -> Database:
    """The database at its newest schema. Processes that start together take turns."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = Database(settings.url)
    if database.is_sqlite:
        Path(database.engine.url.database or "").touch(mode=0o600)
    for tries_left in reversed(range(_START_TRIES)):
        try:
            _migrate(database)
            break
        except database.outages as error:
            if not tries_left:
                raise Conflict(f"cannot open the database: {getattr(error, 'orig', error)}") from None
            event("waiting for the database")
            time.sleep(0.5)
    return database


def _migrate(database: Database) -> None:
    config = Config()
    config.set_main_option("script_location", "buycast_migrations:.")
    scripts = ScriptDirectory.from_config(config)
    with database.engine.connect() as connection:
        if database.is_sqlite:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        current = MigrationContext.configure(connection).get_current_revision()
    if current == scripts.get_current_head():
        return
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise Conflict("the database was written by a newer release; upgrade buycast")
    with database.transaction() as connection:
        if not database.is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")

"""Ways to reach behind a running server: to its processes and to its database."""

import os
import signal
from contextlib import closing, contextmanager, suppress

import psutil
import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.registry.tables import models, version_blobs, versions
from buycast.settings import Settings
from buycast_models.simulation import audience_tgi
from tests.servers import eventually

TABLE = audience_tgi(60)
ROWS = TABLE.head(2).to_dicts()
# About the quickest job there is, once TABLE is uploaded as "table".
QUICK_JOB = {
    "task": "purchasing_power",
    "dataset": "table",
    "target": "purchasing_power",
    "algorithm": "cs_svm",
    "options": {"population": 4, "iterations": 1, "folds": 2},
}


def spawned(parent):
    """The children that buycast itself started, without Python's helpers."""
    found = []
    for child in parent.children():
        with suppress(psutil.Error):
            if "--multiprocessing-fork" in child.cmdline() != parent.cmdline():
                found.append(child)
    return found


def main_process(running):
    return psutil.Process(running.process.pid)


def companion(server, listening):
    """A further API process, which holds the listening socket, or else the worker."""

    def find():
        for child in spawned(main_process(server)):
            with suppress(psutil.Error):
                if any(each.status == psutil.CONN_LISTEN for each in child.net_connections()) == listening:
                    return child
        return None

    return eventually(find)


def training_child(worker):
    return eventually(lambda: spawned(worker), 300)[0]


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill(process):
    """Kill this process alone, and see that none of its children outlives it."""
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        process.kill()
        eventually(lambda: all(map(has_ended, family)), 120)


def terminate_all(running):
    """As systemd stops a service."""
    os.killpg(running.process.pid, signal.SIGTERM)


def database_of(running):
    return closing(Database(Settings(data_dir=running.data_dir, database_url=running.database_url).url))


@contextmanager
def held_up(database, table):
    """On Postgres, writes to the table wait. Yields a function that counts the writers waiting."""
    waiting = f"SELECT count(*) FROM pg_locks WHERE relation = '{table}'::regclass AND NOT granted"
    with database.transaction() as connection:
        connection.exec_driver_sql(f"LOCK TABLE {table} IN EXCLUSIVE MODE")
        yield lambda: database.rows(waiting)[0][0]


def copy_version(database, model, up_to):
    """Further versions without the training. Each is loaded on its own, and promoting one announces them."""
    with database.transaction() as connection:
        last = connection.execute(
            sa.select(versions).filter_by(model=model).order_by(versions.c.number.desc())
        ).first()
        same = {name: value for name, value in last._mapping.items() if name != "id"}
        for number in range(last.number + 1, up_to + 1):
            copy = versions.insert().values(same | {"number": number, "job_id": f"{model}{number}"})
            version_id = connection.scalar(copy.returning(versions.c.id))
            connection.execute(version_blobs.insert().values(version_id=version_id, checksum=last.checksum))
        connection.execute(models.update().filter_by(name=model).values(last_version=up_to))

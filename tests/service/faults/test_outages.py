import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import psutil
import psycopg
import pytest
import sqlalchemy as sa

from buycast.database import patience
from buycast.database.engine import Database
from buycast.errors import Problem
from buycast_models.simulation import shop_events
from tests import faults
from tests.faults import QUICK_JOB, ROWS, TABLE
from tests.postgres import Postgres
from tests.releases import RELEASES, install, replay
from tests.servers import Server, eventually, problem, unique

EVENT = {"customer_id": "1", "timestamp": "2025-01-01"}


@pytest.mark.usefixtures("postgres")  # which checks for the programs
def test_everything_outlasts_a_restart_of_postgres(tmp_path):
    with (
        Postgres() as postgres,
        Server(tmp_path / "data", postgres.new_database(), api_processes=1) as server,
    ):
        server.upload("table", TABLE)
        server.train("m", **QUICK_JOB)
        scores = server.score("m", ROWS)
        server.send_events("shop", [EVENT])
        worker = faults.companion(server, listening=False)
        # It stops without warning while one job is half way through storing its version, and another waits.
        with (
            faults.database_of(server) as database,
            suppress(sa.exc.OperationalError),
            faults.held_up(database, "version_blobs") as waiting,
        ):
            jobs = [server.submit("m", **QUICK_JOB) for _ in range(2)]
            eventually(waiting, 300)
            postgres.stop("immediate")

        for reply in (
            server.http.post("/v1/datasets/shop/events", json={"events": [EVENT]}),
            server.send_file("table", TABLE),
            server.http.get("/v1/models"),
            server.http.get("/readyz"),
        ):
            assert "database" in problem(reply, 503)
            assert int(reply.headers["retry-after"]) > 0
        assert server.score("m", ROWS) == scores
        assert server.get("/healthz") == {"status": "ok"}
        assert "buycast_database_up 0" in server.http.get("/metrics").text

        postgres.start()
        assert server.send_events("shop", [EVENT, EVENT | {"customer_id": "2"}])["rows_duplicate"] == 1
        assert [server.wait(job)["version"] for job in jobs] == [2, 3]
        assert server.log.count('"job started"') == 3
        assert not faults.has_ended(worker)
        assert server.score("m", ROWS, version=2) == scores


@contextmanager
def small_disk(folder):
    """Yields whether one could be mounted there, which takes privileges."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
    mounted = subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder):
    with (filler := folder / "filler").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(folder).free)
    yield
    filler.unlink()


@contextmanager
def forbidden_to_write(process):
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    yield
    process.rlimit(psutil.RLIMIT_FSIZE, limits)


def move_to(folder, url):
    """Only the tables: when its write-ahead log cannot grow, Postgres stops, which is an outage."""
    folder.mkdir()
    shutil.chown(folder, folder.parents[1].owner())
    server, _, name = url.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE TABLESPACE {name} LOCATION '{folder}'")
        connection.execute(f"ALTER DATABASE {name} SET TABLESPACE {name}")


@pytest.fixture
def disk(new_database, request, tmp_path):
    """A folder, whether it is a small disk, and the URL of a database that is stored in it."""
    url = new_database()
    folder = (request.getfixturevalue("postgres").folder if url else tmp_path) / unique("disk")
    with small_disk(folder) as mounted:
        if url:
            move_to(folder / "tables", url)
        yield folder, mounted, url
        if url:
            server, _, name = url.rpartition("/")
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
                connection.execute(f"DROP TABLESPACE {name}")


def test_a_full_disk_gives_a_clear_error_and_damages_nothing(disk):
    folder, mounted, url = disk
    calls = install(RELEASES[-1], folder / "data", url)
    large, events = shop_events(300, seed=2), [EVENT | {"event_id": n} for n in range(1, 10_001)]
    with Server(folder / "data", url, ("serve", "--no-worker"), api_processes=1) as server:
        scores = server.score("repeat", [{"customer_id": "C000010"}])
        with filled(folder) if mounted else forbidden_to_write(faults.main_process(server)):
            assert "free some space" in problem(server.send_file("shop", large), 507)
            if mounted or not url:  # a limit on the API's files does not reach Postgres
                problem(server.http.post("/v1/datasets/shop/events", json={"events": events}), 507)
                problem(server.send_file("shop", large.head(5000)), 507)
            for path in ("/v1/jobs", "/v1/keys", "/v1/models", "/v1/tasks", "/v1/datasets", "/metrics"):
                assert server.http.get(path).is_success  # each is a new series of the metrics
            assert server.score("repeat", [{"customer_id": "C000010"}]) == scores
        replay(server, calls)
        assert server.upload("shop", large)["rows_stored"] == large.height
        assert server.send_events("shop", events)["rows_stored"] == len(events)


def test_a_job_gives_up_on_a_database_that_answers_but_stays_full(tmp_path, monkeypatch):
    monkeypatch.setattr(patience, "_PAUSE_SECONDS", 0)
    database = Database(f"sqlite:///{tmp_path / 'full.db'}")

    def write():
        with database.transaction() as connection:
            connection.exec_driver_sql("PRAGMA max_page_count = 1")
            connection.exec_driver_sql("CREATE TABLE t (x)")

    with pytest.raises(Problem, match="disk is full"):
        patience.patiently(database, write)
    database.close()

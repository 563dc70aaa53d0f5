import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from itertools import count

import pytest

from tests.faults import QUICK_JOB, TABLE
from tests.postgres import binaries
from tests.releases import RELEASES, install, replay
from tests.servers import BUYCAST, Server, environment, eventually


def backup(data_dir, file, database_url=None):
    command = [BUYCAST, "backup", file]
    return subprocess.run(command, env=environment(data_dir, database_url), capture_output=True, text=True)


def restored_copy(server, folder, empty_url):
    """The steps of docs/reliability.md."""
    folder.mkdir()
    if server.database_url:
        dump = [binaries() / "pg_dump", "--format=custom", f"--file={folder / 'dump'}", server.database_url]
        restore = [binaries() / "pg_restore", "--single-transaction", "--no-owner", f"--dbname={empty_url}"]
        subprocess.run(dump, check=True)
        subprocess.run([*restore, folder / "dump"], check=True)
    else:
        assert backup(server.data_dir, file := folder / "buycast.db").returncode == 0
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert list(folder.iterdir()) == [file]


def test_this_release_has_left_its_database():
    assert RELEASES[-1].stem == version("buycast"), "run python -m tests.releases"


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_releases_database_and_a_backup_of_it_give_the_recorded_answers(release, new_database, tmp_path):
    calls = install(release, tmp_path / "data", url := new_database())
    with Server(tmp_path / "data", url, ("serve", "--no-worker"), api_processes=1) as server:
        replay(server, calls)

        def send(number):
            events = [
                {"customer_id": n, "timestamp": "2025-01-01", "event_id": f"{number}-{n}"} for n in range(10)
            ]
            return server.send_events("busy", events)["rows_stored"]

        server.upload("table", TABLE)
        job, acknowledged, numbers = server.submit("m", **QUICK_JOB), send(0), count(1)
        with ThreadPoolExecutor() as pool:
            copying = pool.submit(restored_copy, server, tmp_path / "restored", empty := new_database())
            eventually(lambda: send(next(numbers)) and copying.done(), 300)
            copying.result()

    with Server(tmp_path / "restored", empty, api_processes=1) as server:
        rows = server.get("/v1/datasets/busy")["rows"]
        assert rows >= acknowledged
        assert server.http.delete("/v1/datasets/busy/customers/3").json() == {"rows_deleted": rows / 10}
        assert server.wait(job)["version"] == 1
        replay(server, calls)


def test_a_backup_refuses_what_would_mislead(tmp_path):
    assert "no database" in backup(tmp_path, tmp_path / "copy").stderr
    assert "pg_dump" in backup(tmp_path, tmp_path / "copy", "postgresql:///unused").stderr
    (database := tmp_path / "buycast.db").write_text("damaged")
    assert "exists" in backup(tmp_path, database).stderr
    assert "no backup was written" in backup(tmp_path, tmp_path / "copy").stderr
    assert list(tmp_path.iterdir()) == [database]

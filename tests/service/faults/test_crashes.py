import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from buycast.database.migrate import open_database
from buycast.jobs.attempts import Attempt
from buycast.jobs.service import get_job, submit
from buycast.jobs.takeover import Takeover
from buycast.settings import Settings
from tests import faults
from tests.crashes import crash_and_check
from tests.faults import QUICK_JOB, TABLE
from tests.servers import Server, checked, eventually


def test_kill_9_at_random_moments_loses_and_doubles_nothing(postgres, tmp_path):
    urls = {"sqlite": None, "postgres": postgres.new_database()}
    with ThreadPoolExecutor() as pool:  # side by side, since much of the time goes in waiting
        tallies = list(pool.map(lambda name: crash_and_check(tmp_path / name, urls[name], 4, seed=0), urls))
    # Only a job whose own process is killed fails; the others are taken over.
    assert all(tally["jobs succeeded"] >= 2 and tally["writes acknowledged"] for tally in tallies)


@pytest.fixture
def own(new_database, tmp_path):
    with Server(tmp_path / "data", new_database(), api_processes=1) as server:
        server.upload("table", TABLE)
        yield server


def test_a_job_that_keeps_killing_its_worker_fails_with_the_reason(own):
    job = own.submit("m", **QUICK_JOB)
    with faults.database_of(own) as database:
        for _ in range(3):
            worker = faults.companion(own, listening=False)
            faults.training_child(worker)
            faults.kill(worker)
            other_worker = Takeover(database)
            for _ in range(8):  # its looks, without the seconds between them
                other_worker.look(())
    assert "worker died 3 times" in own.wait(job)["error"]
    assert own.get("/v1/models")["models"] == []


def test_a_worker_that_was_only_slow_can_no_longer_change_its_job(new_database, tmp_path):
    settings = Settings(data_dir=tmp_path, database_url=new_database())
    with closing(open_database(settings)) as database:
        slow, takeover = Attempt(submit(database, settings, "train", "m", {}).id, 1), Takeover(database)

        def beats_after(looks):
            for _ in range(looks):
                takeover.look({slow})
            with database.transaction() as connection:
                return slow.beat(connection, 0.5, "fitting")

        assert [beats_after(looks) for looks in (7, 7, 8)] == [True, True, False]
        with database.transaction() as connection:
            assert not slow.succeed(connection, 1)
        assert get_job(database, slow.job_id).status == "queued"


def test_sigterm_finishes_a_request_under_way_and_puts_the_job_back(own):
    own.submit("m", **QUICK_JOB)
    worker = faults.companion(own, listening=False)
    (first := faults.training_child(worker)).terminate()  # the child may be the first to hear
    eventually(lambda: faults.has_ended(first))
    (child := faults.training_child(worker)).send_signal(signal.SIGSTOP)

    def refuses():
        try:
            own.get("/healthz")
        except httpx.TransportError as error:
            return isinstance(error, httpx.ConnectError)

    def body():
        yield b'{"events": [{"customer_id": "1", '
        for _ in range(2):  # the server has begun on this request once it has answered later ones
            own.get("/healthz")
        faults.terminate_all(own)
        eventually(refuses)
        yield b'"timestamp": "2025-01-01"}]}'

    assert checked(own.http.post("/v1/datasets/late/events", content=body()))["rows_stored"] == 1
    assert own.process.wait(120) == 0
    assert faults.has_ended(worker)
    assert faults.has_ended(child)
    assert list((own.data_dir / "scratch").iterdir()) == []
    with faults.database_of(own) as database:
        assert database.rows("SELECT status, attempt, workers_lost FROM jobs") == [("queued", 3, 0)]
        assert database.rows("SELECT row_count FROM datasets WHERE name = 'late'") == [(1,)]

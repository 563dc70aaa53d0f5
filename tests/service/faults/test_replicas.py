"""Two API replicas and two workers, which share one Postgres and nothing else."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from buycast_models.simulation import shop_events
from tests import faults
from tests.faults import QUICK_JOB, ROWS, TABLE
from tests.servers import KEY, Process, Server, checked, eventually, problem


@pytest.fixture(scope="module")
def site(postgres, tmp_path_factory):
    url, folder = postgres.new_database(), tmp_path_factory.mktemp("replicas")
    with ExitStack() as stack:
        workers = [stack.enter_context(Process(["worker"], folder / f"worker{n}", url)) for n in range(2)]
        replicas = [
            stack.enter_context(Server(folder / f"api{n}", url, ("serve", "--no-worker"), api_processes=1))
            for n in range(2)
        ]
        replicas[0].upload("table", TABLE)
        yield replicas, workers, stack.enter_context(faults.database_of(replicas[0]))


@pytest.fixture(scope="module")
def trained(site):
    """Two jobs of the model "m", held up so that both workers come to store a version at one moment."""
    replicas, _, database = site
    with faults.held_up(database, "catalog") as waiting:
        jobs = [replica.submit("m", **QUICK_JOB) for replica in replicas]
        eventually(lambda: waiting() == 2, 300)
    return [replicas[0].wait(job) for job in jobs]


def promote(replica, model, version):
    checked(replica.http.put(f"/v1/models/{model}/live", json={"version": version}))


def serving(client, model, rows=ROWS):
    return checked(client.post(f"/v1/models/{model}/score", json={"rows": rows}))["version"]


def test_jobs_run_once_each_and_those_that_finish_together_get_different_numbers(site, trained):
    assert sorted(job["version"] for job in trained) == [1, 2]
    started = [line for worker in site[1] for line in worker.log.splitlines() if '"job started"' in line]
    assert [sum(job["id"] in line for line in started) for job in trained] == [1, 1]


@pytest.mark.usefixtures("trained")
def test_a_promotion_and_a_revoked_key_count_on_the_other_replica_at_once(site):
    one, other = site[0]
    for version in (1, 2):
        other.score("m", ROWS, version=version)
    for version in (1, 2) * 5:
        key = one.new_key("score")
        with other.client(key["key"]) as client:
            promote(one, "m", version)
            assert serving(client, "m") == version
            checked(one.http.delete(f"/v1/keys/{key['id']}"))
            problem(client.get("/v1/models"), 401)


def test_a_job_that_is_killed_or_loses_its_dataset_while_storing_leaves_no_trace(site):
    (one, _), workers, database = site
    one.upload("doomed", TABLE)
    blobs = database.rows("SELECT count(*) FROM blobs")
    with faults.held_up(database, "version_blobs") as storing:
        with faults.held_up(database, "catalog") as ready:
            orphaned = one.submit("half", **QUICK_JOB | {"dataset": "doomed"})
            killed = one.submit("half", **QUICK_JOB, seed=1)
            eventually(lambda: ready() == 2, 300)
            checked(one.http.delete("/v1/datasets/doomed"))
        eventually(storing)
        [worker] = [worker for worker in workers if killed in worker.log]
        faults.kill(faults.training_child(faults.main_process(worker)))
    assert "was killed" in one.wait(killed)["error"]
    assert "dataset was deleted" in one.wait(orphaned)["error"]
    problem(one.http.get("/v1/models/half"), 404)
    assert database.rows("SELECT count(*) FROM blobs") == blobs


@pytest.fixture(scope="module")
def on_events(site):
    site[0][0].upload("shop", shop_events(80, days=270))
    return site[0][0].train("next", task="next_action", dataset="shop", algorithm="ant_colony")


@pytest.mark.usefixtures("on_events")
def test_an_acknowledged_event_counts_on_the_other_replica_at_once(site):
    one, other = site[0]
    row, events = [{"customer_id": "new", "as_of": "2025-06-01T12:00:00Z"}], []
    answers = [other.score("next", row)]
    for minute, kind in ((58, "view"), (59, "cart")):
        events.append({"timestamp": f"2025-06-01T11:{minute}:00Z", "event": kind, "item_id": "mug"})
        one.send_events("shop", [events[-1] | {"customer_id": "new"}])
        answers.append(other.score("next", row))
        twin = {"customer_id": "twin"}
        rebuilt = other.score("next", [row[0] | twin], events=[event | twin for event in events])
        assert answers[-1][0] | twin == rebuilt[0]
        assert answers[-1] != answers[-2]


def test_a_hundred_promotions_under_load_fail_no_request_and_memory_levels_off(site, on_events):
    replicas, _, database = site
    faults.copy_version(database, "next", 101)
    [(size,)] = database.rows("SELECT length(data) FROM blobs WHERE checksum = ?", on_events["checksum"])
    stop, rows = threading.Event(), [{"customer_id": "C000010"}]

    def load(replica):
        seen = []
        with replica.client(KEY) as client:
            while not stop.is_set():
                seen.append(serving(client, "next", rows))
        return seen

    def memory_after(versions):
        for version in versions:
            promote(replicas[version % 2], "next", version)
            eventually(lambda: all(serving(each.http, "next", rows) == version for each in replicas))  # noqa: B023
        return [psutil.Process(replica.process.pid).memory_info().rss for replica in replicas]

    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(load, replica) for replica in replicas]
        try:
            early, late = memory_after(range(2, 32)), memory_after(range(32, 102))
        finally:
            stop.set()
    for seen in (each.result() for each in loads):
        assert seen == sorted(seen)
        assert len(set(seen)) > 10
    # Had the last 70 versions been kept, they would take at least their stored size.
    assert max(after - before for before, after in zip(early, late, strict=True)) < 70 * size / 2

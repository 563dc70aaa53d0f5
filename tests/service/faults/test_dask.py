import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import pytest
from distributed import Client
from threadpoolctl import threadpool_info

from buycast.errors import Problem
from buycast.jobs import cluster
from buycast_models import artifact
from buycast_models.errors import DataError
from buycast_models.ids import canonical_id
from buycast_models.parallel import run_each
from tests.every_model import REQUESTS, datasets, train, trained
from tests.servers import Server, eventually, free_port

_ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster(ExitStack):
    """A scheduler and its workers, each a process of its own."""

    def __init__(self, folder):
        super().__init__()
        self._folder, self.address = folder, f"tcp://127.0.0.1:{(port := free_port())}"
        self.scheduler = self._start("scheduler", "--port", str(port))

    def add_worker(self):
        return self._start("worker", self.address, "--no-nanny", "--nthreads", "1")

    def _start(self, *arguments):
        # As on a machine that nobody has tuned.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "2", "TMPDIR": str(self._folder)}
        log = self.enter_context((self._folder / "dask.log").open("a"))
        command = [sys.executable, "-m", "dask", *arguments, *_ON_LOOPBACK]
        process = self.enter_context(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
        self.callback(process.kill)
        return process


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("dask")) as running:
        running.workers = [running.add_worker() for _ in range(2)]
        with Client(running.address, timeout=120, set_as_default=False) as running.client:
            running.client.wait_for_workers(2, timeout=120)
            yield running


def calls_done(dask):
    return sum(dask.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def checksum(version):
    return artifact.checksum(artifact.dump(version.model)[0])


@pytest.mark.parametrize("name", ["repeat", "intent.daee", "power.cs_svm", "next.ant_colony", "social"])
def test_the_cluster_trains_the_same_model_from_several_partitions_or_a_table(dask, name):
    before = calls_done(dask)
    with cluster.on_cluster(dask.address):
        version = train(name)
    assert calls_done(dask) > before
    assert (checksum(version), version.metrics) == (checksum(trained(name)), trained(name).metrics)


def test_a_call_has_one_thread_and_its_error_comes_back(dask):
    with cluster.on_cluster(dask.address):
        assert {pool["num_threads"] for pools in run_each([threadpool_info] * 4) for pool in pools} == {1}
        with pytest.raises(DataError, match="text or a number"):
            list(run_each([partial(canonical_id, [])]))


def test_a_job_outlives_a_dask_worker_and_gives_what_one_machine_does(dask, postgres, tmp_path):
    """The workers read the events from the database themselves."""
    url, request = postgres.new_database(), REQUESTS["repeat"]
    with Server(tmp_path / "data", url, api_processes=1, dask_address=dask.address) as server:
        server.upload("shop", datasets()["shop"])
        victim = dask.add_worker()
        dask.client.wait_for_workers(3, timeout=120)
        address = next(a for a, pid in dask.client.run(os.getpid).items() if pid == victim.pid)
        victim.send_signal(signal.SIGSTOP)  # so that the first call that it is given is lost with it
        job = server.submit("m", **request)
        eventually(lambda: dask.client.processing().get(address), 300)
        victim.kill()
        assert server.wait(job)["status"] == "succeeded", server.job(job)["error"]
        assert server.get("/v1/models/m/versions/1")["checksum"] == checksum(trained("repeat"))


def test_a_cluster_that_loses_its_workers_or_its_scheduler_fails_the_job(tmp_path, monkeypatch):
    with Cluster(tmp_path) as dask:
        dask.add_worker()
        with Client(dask.address, timeout=120) as client:
            client.wait_for_workers(1, timeout=120)
        with cluster.on_cluster(dask.address), monkeypatch.context() as impatient:
            impatient.setattr(cluster, "_POLL_SECONDS", 0.1)
            impatient.setattr(cluster, "_WORKER_WAIT_SECONDS", 0.1)
            with pytest.raises(Problem, match="no worker"):
                list(run_each([partial(os._exit, 1)]))
        dask.add_worker()
        with cluster.on_cluster(dask.address), pytest.raises(Problem, match="scheduler was lost"):
            list(run_each([partial(os.kill, dask.scheduler.pid, signal.SIGKILL)]))

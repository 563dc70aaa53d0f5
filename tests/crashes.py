"""Killing a server's processes at random moments while it works, and checking that nothing suffered."""

import math
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
import polars as pl
import psutil

from buycast_models.events.records import EVENT
from buycast_models.simulation import shop_events
from tests import faults
from tests.faults import QUICK_JOB, ROWS, TABLE
from tests.servers import Server, checked, eventually

VICTIMS = ("main API process", "second API process", "worker", "training child")
_EVENTS = shop_events(100)
_BATCH = 50
_VERSIONS = 10


def _send_file(server, number):
    customers = pl.format("{}-{}", pl.lit(number), "customer_id")
    return server.send_file("files", _EVENTS.with_columns(customer_id=customers))


def _send_table(server, number):
    return server.send_file("tables", TABLE.with_columns(batch=pl.lit(number)))


def _send_events(server, number):
    events = [
        {"customer_id": n % 7, "timestamp": "2025-01-01T10:00:00Z", "event_id": f"{number}-{n}"}
        for n in range(_BATCH)
    ]
    return server.http.post("/v1/datasets/stream/events", json={"events": events})


def _promote(server, number):
    return server.http.put("/v1/models/promoted/live", json={"version": number % _VERSIONS + 1})


# The dataset that each writer fills, and the rows of one call.
_WRITERS = {
    _send_file: ("files", len(_EVENTS)),
    _send_table: ("tables", len(TABLE)),
    _send_events: ("stream", _BATCH),
}


def _cpu_seconds(process):
    """Infinite once it is gone."""
    try:
        return sum(process.cpu_times()[:2])
    except psutil.NoSuchProcess:
        return math.inf


class _Scenario:
    def __init__(self, server, seed):
        self.server, self.random = server, random.Random(seed)
        server.upload("table", TABLE)
        job = server.submit("promoted", **QUICK_JOB)
        child = faults.training_child(faults.companion(server, listening=False))
        # A job's moments are measured in its own CPU time, which other work on the machine does not stretch.
        self.job_seconds = 0.0
        while (used := _cpu_seconds(child)) < math.inf:
            self.job_seconds = used
            time.sleep(0.05)
        server.wait(job)
        self.checksum = server.get("/v1/models/promoted/versions/1")["checksum"]
        with faults.database_of(server) as database:
            faults.copy_version(database, "promoted", _VERSIONS)
        # For each kind of call, whether each one so far was acknowledged.
        self.acknowledged = {call: [] for call in (*_WRITERS, _promote)}
        self.tally = Counter()

    def crash(self, victim):
        """Start a job, let it get somewhere, start writing and promoting, and kill."""
        server, stop = self.server, threading.Event()
        worker = faults.companion(server, listening=False)
        server.submit("trained", **QUICK_JOB)
        child = faults.training_child(worker)
        process = {
            "main API process": faults.main_process(server),
            "second API process": faults.companion(server, listening=True),
            "worker": worker,
            "training child": child,
        }[victim]
        moment = self.random.random() * self.job_seconds
        eventually(lambda: _cpu_seconds(child) >= moment, 300)
        with ThreadPoolExecutor(len(self.acknowledged)) as pool:
            started = threading.Barrier(len(self.acknowledged) + 1, timeout=300)
            loops = [pool.submit(self._keep_calling, call, started, stop) for call in self.acknowledged]
            try:
                started.wait()
                time.sleep(self.random.random() * 0.3)
                self.tally[f"kills of the {victim}"] += not faults.has_ended(process)
                faults.kill(process)
            finally:
                stop.set()
        for loop in loops:
            loop.result()
        if victim == "main API process":
            server.restart()
        server.reconnect()
        self._check_live_version()

    def _keep_calling(self, call, started, stop):
        record = self.acknowledged[call]
        for turn in count():
            record.append(False)
            with suppress(httpx.TransportError):
                checked(call(self.server, len(record) - 1))
                record[-1] = True
            if not turn:
                started.wait()
            if stop.is_set() or not record[-1]:
                return

    def _check_live_version(self):
        """It is that of the last promotion acknowledged, or of one that was cut off after it."""
        record = self.acknowledged[_promote]
        last = max(number for number, acknowledged in enumerate(record) if acknowledged)
        possible = [number % _VERSIONS + 1 for number in range(last, len(record))]
        assert self.server.get("/v1/models/promoted")["live_version"] in possible

    def check_rows(self):
        """A call that was cut off stored all its rows or none, so sending it again completes the dataset."""
        for call, (dataset, rows) in _WRITERS.items():
            for number, acknowledged in enumerate(self.acknowledged[call]):
                self.tally["writes acknowledged" if acknowledged else "writes cut off"] += 1
                if not acknowledged:
                    assert checked(call(self.server, number))["rows_stored"] in (0, rows)
            assert self.server.get(f"/v1/datasets/{dataset}")["rows"] == rows * len(self.acknowledged[call])
        calls = {call: len(record) for call, record in self.acknowledged.items()}
        with faults.database_of(self.server) as database:
            [(size,)] = database.rows("SELECT sum(length(events)) FROM event_chunks")
            assert size == EVENT.itemsize * (calls[_send_file] * len(_EVENTS) + calls[_send_events] * _BATCH)
            assert database.rows("SELECT count(*) FROM table_chunks") == [(calls[_send_table] + 1,)]

    def check_jobs(self):
        """Every job ends, and each that succeeded made exactly one whole version."""
        server = self.server
        listed = server.get("/v1/jobs", model="trained", limit=1000)["jobs"]
        jobs = [server.wait(job["id"]) for job in listed]
        self.tally.update(f"jobs {job['status']}" for job in jobs)
        assert all("memory" in job["error"] for job in jobs if job["status"] != "succeeded"), jobs
        made = {job["version"]: job["id"] for job in jobs if job["status"] == "succeeded"}
        numbers = sorted(each["version"] for each in server.get("/v1/models/trained")["versions"])
        assert numbers == sorted(made) == list(range(1, self.tally["jobs succeeded"] + 1))
        expected = server.score("promoted", ROWS)
        for number, job_id in made.items():
            version = server.get(f"/v1/models/trained/versions/{number}")
            assert (version["job_id"], version["checksum"]) == (job_id, self.checksum)
            assert server.score("trained", ROWS, version=number) == expected

    def check_files(self):
        """Beside the database there are only the request counts."""
        eventually(lambda: len(list((self.server.data_dir / "scratch").iterdir())) == 1)
        files = (path for path in self.server.data_dir.rglob("*") if path.is_file())
        assert [path for path in files if not path.name.startswith(("buycast.db", "histogram_"))] == []


def crash_and_check(data_dir, database_url, rounds, seed):
    """Each victim has its turn once in four rounds. Returns counts of what happened."""
    with Server(data_dir, database_url, api_processes=2) as server:
        scenario = _Scenario(server, seed)
        victims = [victim for _ in range(0, rounds, 4) for victim in scenario.random.sample(VICTIMS, 4)]
        for victim in victims[:rounds]:
            scenario.crash(victim)
        scenario.check_rows()
        scenario.check_jobs()
        scenario.check_files()
        return scenario.tally

"""Real `buycast` processes on loopback, and short ways to call them."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

KEY = "test-key-0123456789abcdef0123456789"
BUYCAST = str(Path(sys.executable).with_name("buycast"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def unique(prefix):
    """A dataset or model name of its own, for a test that shares a server."""
    return f"{prefix}-{secrets.token_hex(4)}"


def eventually(condition, seconds=60):
    """The first true value of `condition()`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def checked(reply):
    assert reply.is_success, (
        f"{reply.request.method} {reply.request.url.path}: {reply.status_code} {reply.text}"
    )
    return reply.json() if reply.content else None


def problem(reply, status):
    """The `detail` of a reply that must be a problem with this status."""
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json"), (
        reply.text
    )
    return reply.json()["detail"]


def environment(data_dir, database_url=None, **settings):
    """Settings by their field names; None leaves one unset."""
    given = {"data_dir": data_dir, "database_url": database_url, "api_key": KEY} | settings
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BUYCAST_")}
    return inherited | {
        f"BUYCAST_{name.upper()}": str(value) for name, value in given.items() if value is not None
    }


class Process:
    """A `buycast` command in a process group of its own, which ends with the `with` block."""

    def __init__(self, arguments, data_dir, database_url=None, prefix=(), **settings):
        self.data_dir, self.database_url = Path(data_dir), database_url
        self.command = [*prefix, BUYCAST, *arguments]
        self.environment = environment(data_dir, database_url, **settings)
        self._log = self.data_dir.with_name(f"{unique(arguments[0])}.log")

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    @property
    def log(self):
        return self._log.read_text()


class Server(Process):
    def __init__(self, data_dir, database_url=None, arguments=("serve",), **settings):
        port = free_port()
        super().__init__([*arguments, "--port", str(port)], data_dir, database_url, **settings)
        self.url = f"http://127.0.0.1:{port}"
        self.http = self.client(KEY)

    def __exit__(self, *_):
        self.http.close()
        self.kill()

    def client(self, key):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=600, trust_env=False)

    def reconnect(self):
        """Drop the connections kept alive, which may lead to a process that is gone."""
        self.http.close()
        self.http = self.client(KEY)

    def start(self):
        super().start()
        eventually(self._ready, 120)

    def _ready(self):
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError):
            return self.http.get("/readyz").is_success

    def get(self, path, **query):
        return checked(self.http.get(path, params=query))

    def new_key(self, *scopes):
        return checked(self.http.post("/v1/keys", json={"name": "test", "scopes": scopes}))

    def send_file(self, dataset, content, **options):
        """`content` is text, bytes, an open file or a polars frame."""
        content = content.write_csv() if hasattr(content, "write_csv") else content
        form = {"options": json.dumps(options)}
        return self.http.post(f"/v1/datasets/{dataset}/files", files={"file": ("data", content)}, data=form)

    def upload(self, dataset, content, **options):
        return checked(self.send_file(dataset, content, **options))

    def send_events(self, dataset, events):
        return checked(self.http.post(f"/v1/datasets/{dataset}/events", json={"events": events}))

    def submit(self, model, **request):
        return checked(self.http.post(f"/v1/models/{model}/train", json=request))["id"]

    def job(self, job_id):
        return self.get(f"/v1/jobs/{job_id}")

    def wait(self, job_id, seconds=600):
        return eventually(lambda: (job := self.job(job_id))["finished_at"] and job, seconds)

    def train(self, model, **request):
        """The new version."""
        job = self.wait(self.submit(model, **request))
        assert job["status"] == "succeeded", f"{job['error']}\n{self.log[-3000:]}"
        return self.get(f"/v1/models/{model}/versions/{job['version']}")

    def score(self, model, rows=None, **request):
        """The scores alone."""
        return checked(self.http.post(f"/v1/models/{model}/score", json={"rows": rows, **request}))["scores"]

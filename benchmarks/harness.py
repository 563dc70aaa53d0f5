"""What the benchmarks of the running service share. They need Linux, and `wrk` for load."""

import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import psutil

from tests.postgres import Postgres
from tests.servers import KEY, Server

ONE_CORE, OTHER_CORE = ("taskset", "-c", "0"), ("taskset", "-c", "1")
_WRK_SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  local headers = {["Content-Type"] = "application/json", Authorization = "Bearer " .. arguments[2]}
  for body in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("POST", nil, headers, body) end
end
function request() turn = turn % #requests + 1 return requests[turn] end
function done(summary, latency)
  local failed = summary.errors.status + summary.errors.read + summary.errors.timeout
  print("RESULT", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3, failed)
end
"""


def data_file(name: str) -> Path:
    return Path(os.environ["BUYCAST_TEST_DATA"]) / name


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="buycast-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def service(database: str = "sqlite", **settings: Any) -> Iterator[Server]:
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).new_database() if database == "postgres" else None
        yield stack.enter_context(Server(stack.enter_context(scratch()) / "data", url, **settings))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@dataclass
class Load:
    """Requests that cycle through these bodies."""

    url: str
    bodies: Sequence[Any]

    def run(
        self, duration: int, connections: int = 16, pin: Sequence[str] = OTHER_CORE
    ) -> tuple[float, float]:
        """Requests a second, and the 99th percentile in milliseconds. A failed request is an error."""
        with scratch() as folder:
            (folder / "load.lua").write_text(_WRK_SCRIPT)
            (folder / "bodies").write_bytes(b"\n".join(map(orjson.dumps, self.bodies)))
            options = ["-t1", f"-c{connections}", f"-d{duration}s", "--timeout=30s", "-s", "load.lua"]
            command = [*pin, "wrk", *options, self.url, "--", "bodies", KEY]
            printed = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
        rate, slowest, failed = map(float, re.findall(r"RESULT(.*)", printed)[0].split())
        if failed:
            raise RuntimeError(f"{failed:.0f} requests to {self.url} failed")
        return rate, slowest


class PeakMemory:
    """The most that a process and its children held together, counting shared pages once."""

    def __init__(self, pid: int, every: float = 0.2) -> None:
        self.mebibytes = 0.0
        self._root, self._every, self._done = psutil.Process(pid), every, threading.Event()

    def __enter__(self) -> "PeakMemory":
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def _watch(self) -> None:
        while not self._done.wait(self._every):
            with suppress(psutil.Error):
                held = sum(
                    p.memory_full_info().pss for p in [self._root, *self._root.children(recursive=True)]
                )
                self.mebibytes = max(self.mebibytes, held / 2**20)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))

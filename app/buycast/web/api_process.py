"""One process that answers requests."""

import gc
import os
import socket
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import uvicorn

from buycast.processes import Companion
from buycast.scratch import sweep_scratch
from buycast.settings import Settings
from buycast.web.app import create_app

_DRAIN_SECONDS = 25
_METRICS_BYTES = 2**20


class _Server(uvicorn.Server):
    companions: Sequence[Companion] = ()

    async def on_tick(self, counter: int) -> bool:
        stopping = await super().on_tick(counter)
        for companion in self.companions:
            if stopping:
                companion.ask_to_stop()
            elif counter % 10 == 0:
                companion.revive()
        return stopping

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        for companion in self.companions:
            companion.wait()


def answer(settings: Settings, listener: socket.socket, companions: Sequence[Companion] = ()) -> None:
    sweep_scratch(settings.data_dir)  # this process may replace one that was killed during an import
    _reserve_room_for_metrics()
    # Uploads wait on the data's disk: the system's temporary folder is often small.
    tempfile.tempdir = str(settings.data_dir.resolve())
    # A thread at work on a large request then holds up the event loop for half a millisecond at a time.
    sys.setswitchinterval(0.0005)
    config = uvicorn.Config(
        create_app(settings),
        http="httptools",
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    gc.freeze()  # so that collections do not walk everything that was imported
    server = _Server(config)
    server.companions = companions
    server.run([listener])


def _reserve_room_for_metrics() -> None:
    """prometheus-client maps a sparse file, and on a full disk a write to it would raise SIGBUS."""
    with Path(os.environ["PROMETHEUS_MULTIPROC_DIR"], f"histogram_{os.getpid()}.db").open("ab") as file:
        file.write(bytes(_METRICS_BYTES))

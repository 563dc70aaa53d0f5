"""The processes of `buycast serve`: this one, further API processes on the same socket, and a worker."""

import gc
import os
import socket
import sys
import tempfile
from collections.abc import Sequence

import uvicorn

from buycast.errors import Conflict
from buycast.processes import Companion
from buycast.scratch import scratch_folder
from buycast.settings import Settings

_DRAIN_SECONDS = 25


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


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise Conflict(
            f"cannot listen on {host}:{port} ({error.strerror}); choose another --host or --port"
        ) from None


def serve(settings: Settings, listener: socket.socket, worker: bool) -> None:
    """Answer until SIGTERM or Ctrl-C, then finish the requests under way."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch_folder(settings.data_dir) as folder:
        # prometheus-client reads this when it is imported; the processes add up their counts there.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)
        companions = [Companion("buycast.jobs.worker:work", settings)] if worker else []
        companions += [
            Companion(f"{__name__}:answer", settings, listener) for _ in range(settings.api_processes - 1)
        ]
        try:
            answer(settings, listener, companions)
        finally:
            for companion in companions:
                companion.ask_to_stop()


def answer(settings: Settings, listener: socket.socket, companions: Sequence[Companion] = ()) -> None:
    from buycast.web.app import create_app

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

"""The processes of `buycast serve`: this one, further API processes on the same socket, and a worker."""

import os
import signal
import socket
import sys

from buycast.errors import Conflict
from buycast.processes import Companion
from buycast.scratch import scratch_folder
from buycast.settings import Settings


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise Conflict(
            f"cannot listen on {host}:{port} ({error.strerror}); choose another --host or --port"
        ) from None


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def serve(settings: Settings, listener: socket.socket, worker: bool) -> None:
    """Answer until SIGTERM or Ctrl-C, then finish the requests under way."""
    # uvicorn raises the signal again once it has drained, and by default that would skip the cleaning up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch_folder(settings.data_dir) as folder:
        # prometheus-client reads this when it is imported; the processes add up their counts there.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)
        companions = [Companion("buycast.jobs.worker:work", settings)] if worker else []
        companions += [
            Companion("buycast.web.api_process:answer", settings, listener)
            for _ in range(settings.api_processes - 1)
        ]
        try:
            from buycast.web.api_process import answer

            answer(settings, listener, companions)
        finally:
            for companion in companions:
                companion.ask_to_stop()

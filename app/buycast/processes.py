"""Child processes that end with their parent, even when it is killed without warning."""

import multiprocessing
import os
import signal
import threading
from multiprocessing.process import BaseProcess
from pkgutil import resolve_name

from buycast.logs import configure_logs, event, log

_context = multiprocessing.get_context("spawn")
Pipe = _context.Pipe
_DRAIN_SECONDS = 30


def start_child(target: str, *arguments: object) -> BaseProcess:
    """Run "module:function". Naming it keeps its imports out of this process."""
    process = _context.Process(target=_run, args=(log.getEffectiveLevel(), target, *arguments))
    process.start()
    return process


class Companion:
    """A child process that is started again whenever it dies."""

    def __init__(self, target: str, *arguments: object) -> None:
        self._target, self._arguments = target, arguments
        self._process = start_child(target, *arguments)

    def revive(self) -> None:
        if not self._process.is_alive():
            event("restarting a process", target=self._target, exit_code=self._process.exitcode)
            self._process = start_child(self._target, *self._arguments)

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def wait(self) -> None:
        self._process.join(_DRAIN_SECONDS)
        self._process.kill()


def _run(log_level: int, target: str, *arguments: object) -> None:
    # Ctrl-C reaches the whole process group; the parent decides how its children stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    configure_logs(log_level)
    resolve_name(target)(*arguments)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

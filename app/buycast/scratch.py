"""Temporary folders that do not outlast a killed process for long, since they may hold a shop's data."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def scratch_folder(data_dir: Path) -> Iterator[Path]:
    """A new folder, locked while in use."""
    sweep_scratch(data_dir)
    with _root(data_dir) as root:
        folder = Path(tempfile.mkdtemp(dir=root))
        held = os.open(folder, os.O_RDONLY)
        fcntl.flock(held, fcntl.LOCK_EX)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(held)


def sweep_scratch(data_dir: Path) -> None:
    """Remove the folders that nobody has locked."""
    with _root(data_dir) as root:
        for folder in root.iterdir():
            with suppress(OSError), _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                shutil.rmtree(folder)


@contextmanager
def _root(data_dir: Path) -> Iterator[Path]:
    """Locked, so that no folder is swept between being made and being locked."""
    (root := data_dir / "scratch").mkdir(exist_ok=True)
    with _locked(root, fcntl.LOCK_EX):
        yield root


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)

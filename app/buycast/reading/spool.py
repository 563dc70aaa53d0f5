"""Frames, one after another, in a pipe or a scratch file."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

import polars as pl

from buycast.reading.source import Chunks, pick


def write_frames(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    for frame in frames:
        data = frame.write_ipc(None, compression="lz4").getvalue()
        stream.write(len(data).to_bytes(8) + data)
        stream.flush()


def read_frames(stream: IO[bytes]) -> Chunks:
    while size := int.from_bytes(stream.read(8)):
        data = stream.read(size)
        if len(data) == size:  # otherwise the writer died, which its exit code tells
            yield pl.read_ipc(data)


def spool(frames: Iterable[pl.DataFrame], scratch: Path) -> Path:
    with NamedTemporaryFile(dir=scratch, delete=False) as file:
        write_frames(frames, file)
    return Path(file.name)


def spooled(path: Path) -> Chunks:
    with path.open("rb") as file:
        yield from read_frames(file)


def spooled_chunks(path: Path, wanted: dict[str, int]) -> Chunks:
    return (pick(frame, wanted) for frame in spooled(path))

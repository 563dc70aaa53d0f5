"""The bytes of an upload, unpacked within limits, and their text."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, repeat, takewhile
from threading import Lock
from typing import IO, Any

import polars as pl

from buycast.reading.ahead import ahead
from buycast.reading.limits import Limits
from buycast_models.errors import DataError

Opener = Callable[[], IO[bytes]]
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
# The first block is small because a preview reads no further.
FIRST_BLOCK, BLOCK = 2**20, 2**22


class _View(io.RawIOBase):
    """A file with a position of its own, so that one pass can look ahead of another."""

    def __init__(self, file: IO[bytes], lock: Lock) -> None:
        self.file, self.lock, self.position = file, lock, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self.lock:
            self.file.seek(self.position)
            data = self.file.read(len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


class _Unpacked(io.RawIOBase):
    def __init__(self, stream: IO[bytes] | gzip.GzipFile, packed: int, limits: Limits) -> None:
        self.stream, self.packed, self.limits, self.size = stream, packed, limits, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _unpacking():
            data = self.stream.read(len(buffer))
        buffer[: len(data)] = data
        self.size += len(data)
        self.limits.check_growth(self.size, self.packed)
        return len(data)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (EOFError, OSError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"the file is damaged, cut off or locked ({error}); export it again") from None


def unpacked(file: IO[bytes], limits: Limits) -> Opener:
    """Opens the content from its start: what a gzip or zip file holds, or else the file itself."""
    size = file.seek(0, io.SEEK_END)
    limits.check_size(size)
    view = partial(_View, file, Lock())
    magic = view().read(4)
    if magic.startswith(GZIP):
        return lambda: io.BufferedReader(
            _Unpacked(gzip.GzipFile(fileobj=io.BufferedReader(view(), 2**20)), size, limits)
        )
    if magic == ZIP:
        with _unpacking():
            archive = zipfile.ZipFile(file)
        members = archive.infolist()
        limits.check_growth(sum(member.file_size for member in members), size)
        if "xl/workbook.xml" not in archive.namelist():
            return _only_member(archive, size, limits)
    return lambda: io.BufferedReader(view())


def _only_member(archive: zipfile.ZipFile, size: int, limits: Limits) -> Opener:
    files = [
        member for member in archive.infolist() if member.file_size and "__MACOSX" not in member.filename
    ]
    if len(files) != 1:
        raise DataError(f"the zip archive holds {len(files)} files; upload one CSV or xlsx file at a time")
    if files[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DataError("the zip archive is packed by an unusual method; unpack it, or use gzip")

    def open_member() -> IO[bytes]:
        with _unpacking():
            return io.BufferedReader(_Unpacked(archive.open(files[0]), size, limits))

    return open_member


def line_blocks(open_bytes: Opener, encoding: str, limits: Limits) -> Iterator[tuple[int, pl.Series]]:
    """Whole lines without their ends, a block at a time, each with the number of its first line."""
    without_mark = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    with io.TextIOWrapper(open_bytes(), encoding=without_mark) as text:

        def read(size: int) -> pl.Series:
            try:
                # polars would unpack bytes that begin like a packed file, so they begin with a line end.
                block = "".join(["\n", text.read(size), text.readline(limits.line_length + 1)]).encode()
            except UnicodeError:
                raise DataError(
                    f"the file is not {encoding} text; name its encoding in the option `encoding` "
                    "(cp1252 for Western Windows, utf-16, gbk, ...), or save it as CSV UTF-8"
                ) from None
            return pl.read_lines(block).to_series()[1:]

        line = 1
        for lines in ahead(takewhile(len, map(read, chain([FIRST_BLOCK], repeat(BLOCK))))):
            if (lines.str.len_bytes() > limits.line_length).any():
                longest = lines.str.len_chars().arg_max() or 0
                limits.check_line(len(lines[longest]), line + longest)
            yield line, lines
            line += len(lines)

"""Workbooks and Parquet files, which `decoder` opens in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

import polars as pl

from buycast.reading import decoder
from buycast.reading.header import HEAD_ROWS, find_header
from buycast.reading.limits import Limits, TooLarge
from buycast.reading.options import ReadOptions
from buycast.reading.source import CAUSE, LINE, Chunks, Source, pick
from buycast.reading.spool import read_frames, spool, spooled, spooled_chunks
from buycast.reading.streams import Opener
from buycast_models.errors import DataError


def parquet_source(open_bytes: Opener, limits: Limits, scratch: Path) -> Source:
    path = _save(open_bytes, ".parquet", scratch)

    def chunks(wanted: dict[str, int]) -> Chunks:
        frames = _decode("parquet_cells", limits, scratch, path=path, positions=sorted(set(wanted.values())))
        return (pick(frame, wanted) for frame in frames)

    (header,) = _decode("parquet_header", limits, scratch, path=path)
    return Source(header["name"].str.strip_chars().to_list(), chunks)


def workbook_source(open_bytes: Opener, options: ReadOptions, limits: Limits, scratch: Path) -> Source:
    path = _save(open_bytes, ".xlsx", scratch)
    frames = _decode("sheet_cells", limits, scratch, path=path, sheet=options.sheet)
    cells = spool((frame for frame in frames if frame.height), scratch)
    head = next(spooled(cells), pl.DataFrame(schema=[LINE, CAUSE])).head(HEAD_ROWS)
    rows = [[(value or "").strip() for value in row] for row in head.drop(LINE, CAUSE).rows()]
    index = find_header(rows, options)
    below = pl.col(LINE) > head[index, LINE]
    return Source(
        rows[index], lambda wanted: (chunk.filter(below) for chunk in spooled_chunks(cells, wanted))
    )


def _save(open_bytes: Opener, suffix: str, scratch: Path) -> str:
    with NamedTemporaryFile(dir=scratch, suffix=suffix, delete=False) as file:
        shutil.copyfileobj(open_bytes(), file)
    return file.name


def _decode(job: str, limits: Limits, scratch: Path, **arguments: object) -> Chunks:
    command = [sys.executable, "-P", "-m", decoder.__name__, json.dumps([job, asdict(limits), arguments])]
    # Each thread's stack and arena count against the cap on memory.
    environment = os.environ | {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with (
        TemporaryFile(dir=scratch) as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, env=environment) as process,
    ):
        assert process.stdout is not None
        try:
            size = 0
            for frame in read_frames(process.stdout):
                size += int(frame.estimated_size())
                limits.check_size(size)
                yield frame
            code = process.wait()
        finally:
            process.kill()
        errors.seek(0)
        message = errors.read().decode(errors="replace").strip()
    if code in (decoder.REFUSED, decoder.TOO_LARGE):
        raise (DataError if code == decoder.REFUSED else TooLarge)(message.splitlines()[-1])
    if "memory allocation" in message or "MemoryError" in message:
        raise TooLarge(
            f"opening the file takes more than {limits.decoder_memory} bytes of memory; save it as CSV"
        )
    if code:
        raise DataError(
            "the file is damaged, or is no xlsx workbook or Parquet file; export it again, or as CSV"
        )

"""Read an upload, whatever its format."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Literal

import polars as pl

from buycast.reading.binary import parquet_source, workbook_source
from buycast.reading.delimited import delimited_source
from buycast.reading.events import EventReader
from buycast.reading.json_lines import json_lines_source
from buycast.reading.layouts import names_events
from buycast.reading.limits import Limits
from buycast.reading.options import ReadOptions
from buycast.reading.orders import VOID_CAUSES
from buycast.reading.source import CAUSE, LINE, Chunks, Source
from buycast.reading.streams import ZIP, line_blocks, unpacked
from buycast.reading.tables import TableReader
from buycast_models.errors import DataError

SHOWN_REJECTIONS = 20
# A cell of text takes 16 bytes that `estimated_size` leaves out, so cells are counted too.
_BATCH_ROWS, _BATCH_BYTES, _BATCH_CELLS = 900_000, 2**27, 13_000_000


@dataclass
class Reading:
    """A file as it was understood. The counts grow as `batches` is consumed, which can be done once."""

    kind: Literal["events", "table"]
    layout: str
    columns: dict[str, str]  # for events, each field's column; for a table, each column's type
    _chunks: Chunks
    rows_read: int = 0
    rows_rejected: int = 0
    rejected: list[dict[str, Any]] = field(default_factory=list)
    rejected_causes: Counter[str] = field(default_factory=Counter)
    # The rows that were rejected only because their order is no purchase, each with its CAUSE.
    void_lines: list[pl.DataFrame] = field(default_factory=list)

    def batches(self) -> Iterator[pl.DataFrame]:
        """The accepted rows, in frames that are never empty. They grow with the rows read.

        A preview wants a small one, and so does a short file, whose stages then overlap.
        """
        waiting: list[pl.DataFrame] = []
        yielded = 0
        for chunk in self._chunks:
            if (accepted := self._count(chunk)).height:
                waiting.append(accepted)
                rows, size = sum(map(len, waiting)), sum(frame.estimated_size() for frame in waiting)
                full = rows >= _BATCH_ROWS or size >= _BATCH_BYTES or rows * accepted.width >= _BATCH_CELLS
                if full or 4 * rows >= yielded:
                    yield pl.concat(waiting)
                    waiting, yielded = [], yielded + rows
        if waiting:
            yield pl.concat(waiting)

    def _count(self, chunk: pl.DataFrame) -> pl.DataFrame:
        rejected = chunk.select(LINE, CAUSE).drop_nulls()
        self.rows_read += chunk.height
        self.rows_rejected += rejected.height
        self.rejected += rejected.head(SHOWN_REJECTIONS - len(self.rejected)).to_dicts()
        self.rejected_causes.update(dict(rejected.group_by(CAUSE, maintain_order=True).len().rows()))
        if rejected[CAUSE].is_in(VOID_CAUSES).any():
            self.void_lines.append(chunk.filter(pl.col(CAUSE).is_in(VOID_CAUSES)))
        accepted = chunk.filter(pl.col(CAUSE).is_null()).drop(LINE, CAUSE)
        if self.kind == "table":
            accepted.columns = list(self.columns)
        return accepted


def read_file(file: IO[bytes], options: ReadOptions, limits: Limits, scratch: Path) -> Reading:
    """Open a seekable file. It and the folder `scratch`, which the caller empties, must outlast the reading.

    Raises DataError if the file cannot be read at all. So may `batches`, for a fault further into the file.
    """
    source = _source(file, options, limits, scratch)
    if not any(source.header):
        raise DataError("the file names no columns; it needs a header and a row for each event or example")
    asks_for_events = bool(options.event_names or options.columns.keys() - {"customer_id"})
    kind = options.kind or ("events" if asks_for_events or names_events(source.header, options) else "table")
    reader = EventReader(source, options) if kind == "events" else TableReader(source, options)
    chunks = reader.chunks()
    first = list(islice(chunks, 1))
    layout = reader.layout.name if isinstance(reader, EventReader) else "generic"
    return Reading(kind, layout, reader.columns, chain(first, chunks))


def _source(file: IO[bytes], options: ReadOptions, limits: Limits, scratch: Path) -> Source:
    open_bytes = unpacked(file, limits)
    magic = open_bytes().read(4)
    if magic == ZIP:
        return workbook_source(open_bytes, options, limits, scratch)
    if magic == b"PAR1":
        return parquet_source(open_bytes, limits, scratch)
    if magic == b"\xd0\xcf\x11\xe0":
        raise DataError("the file is an old or password-protected Excel workbook; save it as xlsx or CSV")
    blocks = partial(line_blocks, open_bytes, options.encoding, limits)
    start = "\n".join(line[:1000] for _, lines in islice(blocks(), 1) for line in lines.head(4))
    if re.match(r"\s*\[\s*[\[{]", start):
        raise DataError("the file is one JSON array; write it as JSON Lines, with an object on each line")
    if re.search(r'(?m)^\s*\{\s*"[^"]*"\s*:', start):
        return json_lines_source(blocks, limits, scratch)
    return delimited_source(blocks, options, limits)

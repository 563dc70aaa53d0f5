"""CSV files. polars splits the regular lines, and the csv module those that quote in unusual ways."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from statistics import mode

import polars as pl

from buycast.reading.ahead import ahead
from buycast.reading.header import HEAD_ROWS, events_header, find_header
from buycast.reading.limits import Limits
from buycast.reading.options import ReadOptions
from buycast.reading.source import CAUSE, CHUNK_CELLS, LINE, NO_CAUSE, Chunks, Source, cell, pick, reject
from buycast_models.errors import DataError

Blocks = Callable[[], Iterator[tuple[int, pl.Series]]]
_TOO_FEW = "the row has fewer fields than the header: it is cut off, or no row of data"
_TOO_MANY = "the row has more fields than the header: put quotes around text that holds the separator"
_OPEN_QUOTE = "a quote in the row is not closed"


def delimited_source(blocks: Blocks, options: ReadOptions, limits: Limits) -> Source:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.line_length))
    start = next(blocks(), (1, pl.Series(dtype=pl.String)))[1].head(20 * HEAD_ROWS).to_list()
    heads = {separator: _head(start, separator, limits) for separator in "\t;,|"}
    separator = _separator({separator: list(head.values()) for separator, head in heads.items()}, options)
    last_lines, rows = list(heads[separator]), list(heads[separator].values())
    index = find_header(rows, options)
    header = rows[index]
    if any("\0" in name for name in header):
        raise DataError("the file is not CSV, xlsx, Parquet or JSON Lines; if it is text, set `encoding`")
    # Some programs end each row with a separator, but not the header, or the other way round.
    data = [row for row in rows[index + 1 :] if any(row)] or [header]
    width = mode(map(len, data))
    if any(header[width:]) or any(any(row[len(header) :]) for row in data if len(row) == width):
        width = len(header)
    limits.check_columns(width)
    splitter = _Splitter(blocks, separator, width, last_lines[index] + 1, limits)
    return Source(header[:width], splitter.chunks, decimal_point=separator == ",")


def _head(lines: list[str], separator: str, limits: Limits) -> dict[int, list[str]]:
    """The first records by the number of their last line."""
    head: dict[int, list[str]] = {}
    line = 0
    while line < len(lines) and len(head) < HEAD_ROWS:
        row, taken = _record(iter(lines[line:]), separator, limits)
        line += taken if row is not None else 1
        if row and any(row := [value.strip() for value in row]):
            head[line] = row[: limits.columns + 1]
    return head


def _separator(heads: dict[str, list[list[str]]], options: ReadOptions) -> str:
    """The one that cuts the rows evenly. Commas in numbers may do that too, but not in the header."""
    even = {}
    for separator, rows in heads.items():
        if events_header(rows, options) is not None:
            return separator
        lengths = [len(row) for row in rows]
        for width, count in Counter(length for length in lengths if length > 1).most_common(1):
            even[separator] = (count, lengths.index(width), width)
    most = max((count for count, _, _ in even.values()), default=0)
    close = [separator for separator, (count, _, _) in even.items() if 2 * count >= most]
    return min(close, key=lambda separator: (even[separator][1], -even[separator][2]), default=",")


def _record(lines: Iterator[str], separator: str, limits: Limits) -> tuple[list[str] | None, int]:
    """The next record, or None if a quote stays open, and the number of lines that were looked at."""
    seen: list[str] = []

    def feed() -> Iterator[str]:
        length = 0
        for line in lines:
            seen.append(line)
            yield line + "\n"
            length += len(line) + 1
            if length > limits.line_length:
                break
        raise EOFError

    try:
        return next(csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)), len(seen)
    except csv.Error:
        if len(seen) == 1 and seen[0].count('"') % 2 == 0:  # text after a closing quote, as in: "Best" mug
            return next(csv.reader(seen, delimiter=separator, skipinitialspace=True)), 1
        return None, len(seen)
    except EOFError:
        return None, len(seen)


@dataclass
class _Splitter:
    blocks: Blocks
    separator: str
    width: int
    first_line: int
    limits: Limits

    def chunks(self, wanted: dict[str, int]) -> Chunks:
        for block in ahead(self._records()):
            block = block.filter(~pl.col("text").str.contains(rf'^(?:[\s{self.separator}\x00\x1a]|"")*$'))
            fields = block["fields"]
            block = reject(block, {_TOO_FEW: fields < self.width, _TOO_MANY: fields > self.width})
            for part in block.iter_slices(CHUNK_CELLS // len(wanted)):
                even, ragged = part.filter(pl.col(CAUSE).is_null()), part.drop_nulls(CAUSE)
                rows = pick(even.hstack(self._cells(even["text"], wanted)), wanted)
                yield pl.concat([rows, pick(ragged, wanted)]).sort(LINE) if ragged.height else rows

    def _records(self) -> Chunks:
        """A row for each record, with its `text` quoted in the regular way and its number of `fields`."""
        carried = pl.DataFrame(schema={LINE: pl.UInt32, "text": pl.String})
        for first, lines in chain(self.blocks(), [(0, carried["text"])]):
            block = lines.to_frame("text").with_row_index(LINE, first)[max(self.first_line - first, 0) :]
            block = pl.concat([carried, block])
            records = block.with_columns(NO_CAUSE, fields=self._count_fields(block["text"]))
            if records["fields"].has_nulls():
                records = self._requote(records, more=not lines.is_empty())
            carried = block[records.height :]
            yield records

    def _count_fields(self, lines: pl.Series) -> pl.Series:
        """Null for a line whose quotes are not simply around whole fields."""
        counts = lines.str.count_matches(self.separator, literal=True) + 1
        where = lines.str.contains('"', literal=True).arg_true()
        field = f'(?:[^{self.separator}"]*|"(?:[^"]|"")*")'
        line = pl.first()
        outside = line.str.replace_all('"[^"]*"', "").str.count_matches(self.separator, literal=True) + 1
        regular = line.str.contains(f"^{field}(?:[{self.separator}]{field})*$")
        quoted = lines.gather(where).to_frame().select(pl.when(regular).then(outside))
        return counts.scatter(where, quoted.to_series())

    def _requote(self, block: pl.DataFrame, more: bool) -> pl.DataFrame:
        """Make each irregular record one regular row. Stops at one that goes on in the next block."""
        lines, fields = block["text"].to_list(), block["fields"].to_list()
        causes: list[str | None] = [None] * len(lines)
        resume, end, wasted = 0, len(lines), 0
        for start in block["fields"].is_null().arg_true():
            if start < resume:
                continue
            row, taken = _record(map(lines.__getitem__, range(start, end)), self.separator, self.limits)
            if row is None and more and start + taken == end:
                end = start
                break
            if row is None or (taken > 1 and len(row) != self.width):
                # Only this line is lost: those that its quote swallowed are read again.
                causes[start], wasted = _OPEN_QUOTE, wasted + taken
                if wasted > 10 * len(lines):
                    raise DataError(
                        f"quotes are left open around line {block[start, LINE]}; export the file again"
                    )
                continue
            resume = start + taken
            lines[start] = self.separator.join('"' + value.replace('"', '""') + '"' for value in row)
            lines[start + 1 : resume] = [""] * (taken - 1)
            fields[start] = len(row)
        columns = {"text": (lines, pl.String), "fields": (fields, pl.UInt32), CAUSE: (causes, pl.String)}
        return block.with_columns(pl.Series(name, *column) for name, column in columns.items())[:end]

    def _cells(self, lines: pl.Series, wanted: dict[str, int]) -> pl.DataFrame:
        text = io.BytesIO()
        text.write(self.separator.join(map(cell, range(self.width))).encode() + b"\n")
        lines.to_frame().write_csv(text, include_header=False, quote_style="never")
        names = [cell(position) for position in sorted(set(wanted.values()))]
        return pl.read_csv(text.getvalue(), separator=self.separator, columns=names, infer_schema=False)

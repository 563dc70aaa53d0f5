"""What every format is turned into: a header, and chunks of cells as text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

# Beside its cells, a row has its line in the file and, once it is rejected, the cause.
LINE, CAUSE = "line", "cause"
NO_CAUSE = pl.lit(None, pl.String).alias(CAUSE)
CHUNK_CELLS = 2_000_000

Chunks = Iterator[pl.DataFrame]


@dataclass
class Source:
    header: list[str]
    # A new pass over the rows that are not empty, given a name for each wanted position in the header.
    chunks: Callable[[dict[str, int]], Chunks]
    # False where a point may well separate thousands, as in a file with semicolons.
    decimal_point: bool = True


def cell(position: int) -> str:
    """The name of a column of cells, which cannot clash with LINE or CAUSE as a header's name could."""
    return f"column_{position}"


def pick(frame: pl.DataFrame, wanted: dict[str, int]) -> pl.DataFrame:
    cells = {
        name: pl.col(cell(position)) if cell(position) in frame else NO_CAUSE
        for name, position in wanted.items()
    }
    return frame.select(LINE, CAUSE, **cells)


def trimmed(text: pl.Series) -> pl.Series:
    """Without the padding around it, and null if nothing is left."""
    text = text.str.strip_chars(" \t\r\n\0\xa0\u200b\u202f\u3000\ufeff")
    return nulled(text, text == "")


def nulled(values: pl.Series, rows: pl.Series) -> pl.Series:
    return values.set(rows.fill_null(False), None) if rows.any() else values


def per_distinct(text: pl.Series, convert: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Convert each distinct value once. Null stays null."""
    distinct = text.unique().drop_nulls()
    converted = convert(distinct)
    if converted.dtype == pl.String and converted.equals(distinct):
        return text
    return converted.gather(text.cast(pl.Enum(distinct)).to_physical()).alias(text.name)


def reject(frame: pl.DataFrame, faults: dict[str, pl.Series]) -> pl.DataFrame:
    """Give each row that has no cause yet the first one that applies to it."""
    causes = [pl.when(rows).then(pl.lit(cause)) for cause, rows in faults.items() if rows.any()]
    return frame.with_columns(pl.coalesce(CAUSE, *causes)) if causes else frame

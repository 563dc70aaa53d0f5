"""A frame as a file to download."""

from collections.abc import Iterator

import polars as pl

from buycast.datasets.table_store import to_parquet

_ROWS_AT_ONCE = 20_000
# A spreadsheet runs a cell that starts like this, unless it is a plain number.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?$"


def encode(frame: pl.DataFrame, format: str) -> Iterator[bytes]:
    if format == "parquet":
        yield to_parquet(frame)
    elif format == "json":
        yield b"["
        for n, part in enumerate(frame.iter_slices(_ROWS_AT_ONCE)):
            yield (b"," if n else b"") + part.write_json().encode()[1:-1]
        yield b"]"
    else:
        yield pl.DataFrame(schema=_as_text(pl.Series(frame.columns)).to_list()).write_csv().encode()
        for part in frame.iter_slices(_ROWS_AT_ONCE):
            safe = [_as_text(column) if column.dtype == pl.String else column for column in part]
            yield pl.DataFrame(safe).write_csv(include_header=False).encode()


def _as_text(cells: pl.Series) -> pl.Series:
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return ("'" + cells).zip_with(runs.fill_null(False), cells).alias(cells.name)

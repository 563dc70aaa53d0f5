"""The program that decodes a workbook or a Parquet file, and writes its cells to a pipe.

A few bytes in either format can ask for any amount of memory, and a failed allocation ends the process
that the library runs in. So that is a process of its own, with a cap.
"""

import json
import resource
import sys

import fastexcel
import polars as pl

from buycast.reading.limits import Limits
from buycast.reading.source import CHUNK_CELLS, LINE, NO_CAUSE, Chunks, cell
from buycast.reading.spool import write_frames
from buycast_models.errors import DataError

REFUSED, TOO_LARGE = 3, 4


def parquet_header(limits: Limits, path: str) -> Chunks:
    scan = _scan(path)
    names = scan.collect_schema().names()
    limits.check_columns(len(names))
    limits.check_size(scan.select(pl.len()).collect().item() * len(names))
    yield pl.DataFrame({"name": names}, schema={"name": pl.String})


def parquet_cells(limits: Limits, path: str, positions: list[int]) -> Chunks:
    scan = _scan(path)
    types = scan.collect_schema().dtypes()
    scan = scan.select(_as_text(pl.nth(at), types[at]).alias(cell(at)) for at in positions)
    line = 1
    for frame in scan.collect_batches(chunk_size=min(CHUNK_CELLS // len(positions), 200_000), lazy=True):
        yield frame.with_row_index(LINE, line).with_columns(NO_CAUSE)
        line += frame.height


def _scan(path: str) -> pl.LazyFrame:
    scan = pl.scan_parquet(path, glob=False, low_memory=True)
    structs = [name for name, kind in scan.collect_schema().items() if kind == pl.Struct]
    return scan.unnest(structs, separator=".") if structs else scan


def _as_text(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind == pl.Duration:
        return column.dt.total_seconds(fractional=True).cast(pl.String)
    if kind == pl.Binary:
        return column.bin.encode("hex")
    if kind.is_nested():
        return pl.struct(column).struct.json_encode()
    if kind.is_float():
        # Above this size a float has lost digits. The exponent tells the reader of ids so.
        lossy = column.abs().is_between(2**53, 1e16, closed="left")
        return pl.when(lossy).then(column.cast(pl.String) + "e+0").otherwise(column.cast(pl.String))
    return column.cast(pl.String)


def sheet_cells(limits: Limits, path: str, sheet: str | None) -> Chunks:
    book = fastexcel.read_excel(path)

    def load(name: str, kind: "fastexcel.DType") -> fastexcel.ExcelSheet:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)

    names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
    loaded = (load(name, "string") for name in names)
    filled = [each for each in loaded if sheet or (each.width > 1 and each.visible == "visible")]
    if len(filled) != 1:
        found = f"{len(filled)} sheets hold a table" if sheet is None else f"there is no sheet {sheet!r}"
        raise DataError(f"{found}; set the option `sheet` to one of: {', '.join(book.sheet_names[:20])}")
    limits.check_columns(filled[0].width)
    name, cells = filled[0].name, filled.pop().to_polars()

    # As text, numbers are rounded to nine decimals, and long ones look exact. Only numbers read as booleans.
    doubtful = [column.name for column in cells if column.str.contains(r"^-?(\d+\.\d{5,}|\d{16,})$").any()]
    if doubtful:
        numbers = load(name, "float").to_polars().select(doubtful)
        typed = load(name, "boolean").to_polars().select(doubtful)
        cells = cells.with_columns(
            pl.when(typed[column].is_not_null() & pl.col(column).str.contains(r"^-?[\d.]+$"))
            .then(_as_text(pl.lit(numbers[column]), pl.Float64()).str.strip_suffix(".0"))
            .otherwise(column)
            .alias(column)
            for column in doubtful
        )
    cells.columns = [cell(position) for position in range(cells.width)]
    for frame in cells.with_row_index(LINE, 1).iter_slices(CHUNK_CELLS // (cells.width + 1)):
        empty = pl.all_horizontal(pl.exclude(LINE).str.strip_chars().fill_null("") == "")
        yield frame.filter(~empty).with_columns(NO_CAUSE)


def main() -> None:
    job, settings, arguments = json.loads(sys.argv[1])
    limits = Limits(**settings)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (limits.decoder_memory, limits.decoder_memory))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    jobs = {"parquet_header": parquet_header, "parquet_cells": parquet_cells, "sheet_cells": sheet_cells}
    try:
        write_frames(jobs[job](limits, **arguments), sys.stdout.buffer)  # type: ignore[operator]
    except DataError as error:
        print(error, file=sys.stderr)
        sys.exit(REFUSED if type(error) is DataError else TOO_LARGE)


if __name__ == "__main__":
    main()

"""Read bytes as an upload, and write small files in each format."""

import io
import tempfile
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import polars as pl

from buycast.reading.files import read_file
from buycast.reading.limits import Limits
from buycast.reading.options import ReadOptions


def read(content, limits=None, **options):
    """The finished reading, with its accepted rows as `frame`. Checks that every row is accounted for."""
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    with tempfile.TemporaryDirectory() as scratch:
        reading = read_file(file, ReadOptions(**options), limits or Limits(), Path(scratch))
        frame = pl.concat(list(reading.batches()) or [pl.DataFrame()])
    assert reading.rows_read == frame.height + reading.rows_rejected
    assert reading.rows_rejected == sum(reading.rejected_causes.values())
    causes = {row["line"]: row["cause"] for row in reading.rejected}
    return SimpleNamespace(**vars(reading), frame=frame, causes=causes)


def read_column(name, values, **options):
    """Read events that differ in one column."""
    columns = {"customer_id": ["a"] * len(values), "timestamp": ["2024-01-01"] * len(values), name: values}
    return read(pl.DataFrame(columns).write_csv(), **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def parquet(frame):
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()

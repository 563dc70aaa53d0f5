import gzip
import sys

import polars as pl
import pytest

from buycast.reading.limits import Limits, TooLarge
from buycast_models.errors import DataError
from tests.file_reading import parquet, read, workbook

ROWS = b"customer,date\n" + b"a,2024-01-01\n" * 200_000


def test_a_file_past_the_unpacked_size_is_refused_in_every_format():
    frame = pl.read_csv(ROWS)
    for content in (ROWS, gzip.compress(ROWS), parquet(frame), workbook(data=frame.head(2000).rows())):
        with pytest.raises(TooLarge, match="unpacks to more than 100000 bytes"):
            read(content, Limits(unpacked_bytes=100_000))


def test_a_file_that_grows_absurdly_is_refused_before_its_end():
    with pytest.raises(TooLarge, match="200 times"):
        read(gzip.compress(ROWS)[:-8], Limits(small_bytes=2**20))


def test_too_many_columns_are_refused_in_every_format():
    frame = pl.DataFrame({f"x{number}": [1] for number in range(11)})
    for content in (frame.write_csv(), frame.write_ndjson(), parquet(frame), workbook(data=[frame.columns])):
        with pytest.raises(TooLarge, match="10 columns"):
            read(content, Limits(columns=10))


def test_a_long_line_is_refused_with_its_number():
    assert read("a,b\n1," + "é" * 900_000).frame.height == 1
    with pytest.raises(TooLarge, match="line 2 is longer"):
        read("a,b\n1," + "x" * 5_000_000)


@pytest.mark.parametrize("depth", [17, 100_000])
def test_deep_json_is_refused(depth):
    with pytest.raises(TooLarge, match="line 1 is nested"):
        read('{"a":' + "[" * depth + "]" * depth + "}")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_a_sheet_with_a_cell_in_its_far_corner_cannot_take_the_memory():
    rows = [["a", "b"], *[[]] * 200_000, {"XFD": 1}]
    with pytest.raises(TooLarge, match="memory"):
        read(workbook(data=rows))


def test_quotes_that_never_close_do_not_take_quadratic_time():
    with pytest.raises(DataError, match="quotes are left open"):
        read("customer,date\n" + 'a","b\n'.replace('"b', '"b""') * 5000)

import csv
import io
from contextlib import suppress
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast.reading import streams
from buycast.reading.files import read_file
from buycast.reading.limits import Limits
from buycast.reading.options import ReadOptions
from buycast_models.errors import DataError
from tests.file_reading import read

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def test_ragged_rows_are_rejected_with_their_line_in_the_file():
    reading = read(
        'Orders\n\ncustomer,date,item\na,2024-01-01,"two\nlines"\n\nb,2024-01-01,mug, blue\n'
        'c,2024-01-01,5" nail\nd,2024-01-01,"Best" mug\ne,2024-01-01,"open\nf,2024-01-01,cup\ng,2024-0'
    )
    assert reading.frame["item_id"].to_list() == ["two\nlines", '5" nail', "Best mug", "cup"]
    assert list(reading.causes) == [7, 10, 12]
    for line, words in {7: "more fields", 10: "not closed", 12: "fewer fields"}.items():
        assert words in reading.causes[line]


def test_only_the_first_rejections_are_listed_and_all_are_counted():
    reading = read("customer,date\n" + ",2024-01-01\n" * 50)
    assert (len(reading.rejected), reading.rows_rejected) == (20, 50)


def test_a_row_of_data_is_not_taken_for_the_header():
    assert read("channel,reason\nemail,date\nphone,price\n").columns == {"channel": "text", "reason": "text"}


def test_the_first_batch_needs_only_the_start_of_the_file(tmp_path):
    file = io.BytesIO(b"customer,date\n" + b"a,2024-01-01\n" * 500_000)
    first = next(read_file(file, ReadOptions(), Limits(), tmp_path).batches())
    assert 0 < first.height < 100_000
    assert file.tell() < 2 * 2**20


@quick
@given(
    texts=st.lists(st.text('ab,;"\n \t|é', max_size=8), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    block=st.integers(1, 60),
)
def test_what_the_csv_module_writes_is_read_back_wherever_blocks_end(texts, separator, block):
    file = io.StringIO()
    rows = [[f"c{number}", f"<{text}>", "2024-01-01"] for number, text in enumerate(texts)]
    csv.writer(file, delimiter=separator).writerows([["customer", "item", "date"], *rows])
    with mock.patch.multiple(streams, FIRST_BLOCK=block, BLOCK=block):
        reading = read(file.getvalue())
    assert reading.frame["item_id"].to_list() == [row[1] for row in rows]


PIECES = [*',,,,;;\n\n\n""\r\t\0 -.é{}', "a", "1", "2024-01-01", "13/01/24", "1,234", "1e999", "NaN", "Total"]


@pytest.mark.parametrize("header", ["", "a,b\n", "customer,date,price\n", '{"a": 1}\n'])
@quick
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_is_accounted_for_or_refused(header, pieces):
    text = header + "".join(pieces)
    with suppress(DataError):
        reading = read(text)
        assert all(1 <= line <= len(text.splitlines()) for line in reading.causes)

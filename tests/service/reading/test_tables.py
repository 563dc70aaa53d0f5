import polars as pl
import pytest

from tests.file_reading import read
from tests.real_data import real_file


def column(values):
    reading = read(pl.DataFrame({"row": range(len(values)), "x": values}).write_csv())
    return reading.columns["x"], reading.frame["x"].to_list()


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (["3", "3.0", " 3.50 ", "3e2", "-0.0"], "number", ["3", "3", "3.5", "300", "0"]),
        (["$1,200.5", "12%"], "number", ["1200.5", "0.12"]),
        (["1", "NA", "n/a", "null", "NaN", ""], "number", ["1", None, None, None, None, None]),
        (["1", str(2**63 + 1)], "number", ["1", str(2**63 + 1)]),
        (["NA", "EU", "None", ""], "text", ["NA", "EU", "None", None]),
        (["007", "7", "7.0"], "text", ["007", "7", "7.0"]),
        (["1", "2", "3+"], "text", ["1", "2", "3+"]),
        (["TRUE", "False", "NA"], "boolean", ["true", "false", None]),
        (["low"] * 20 + ["LOW", "low."], "text", ["low"] * 22),
        (["a", "A"] * 10, "text", ["a", "A"] * 10),
    ],
)
def test_a_column_gets_a_type_and_each_value_one_spelling(values, kind, expected):
    assert column(values) == (kind, expected)


@pytest.mark.parametrize("odd", ["about 5", "inf", "1e999", "#DIV/0!"])
def test_one_bad_cell_rejects_its_row_and_leaves_the_column_numeric(odd):
    numbers = [str(number) for number in range(20)]
    assert column([*numbers, odd]) == ("number", numbers)


def test_rows_of_units_totals_and_repeated_headers_are_no_examples():
    rows = "".join(f"n{number},{number},{number % 2}\n" for number in range(20))
    reading = read(f"name,spend,label\n,EUR,0 or 1\n{rows}name,spend,label\n{rows}Total,380,20\n")
    assert reading.columns == {"name": "text", "spend": "number", "label": "number"}
    assert list(reading.causes) == [2, 23, 44]


def test_any_name_can_be_a_column_and_unnamed_ones_get_one():
    reading = read(",line,cause,^.*$,\n0,1,a,b,\n1,2,c,d,\n")
    assert reading.frame.columns == ["column_1", "line", "cause", "^.*$"]


def test_a_file_with_customers_and_times_can_be_a_table():
    reading = read("who,date,label\na,2024-01-01,1\n", kind="table", columns={"customer_id": "who"})
    assert reading.frame.rows(named=True) == [{"customer_id": "a", "date": "2024-01-01", "label": "1"}]


@pytest.mark.parametrize(
    ("name", "rows", "texts"),
    [
        ("online_shoppers", 12_330, 2),
        ("repeat_buyers", 52_173, 0),
        ("airline_tweets", 14_640, 3),
        ("waimai", 11_987, 1),
    ],
)
def test_public_tables_are_read_as_they_are(name, rows, texts):
    reading = read(real_file(f"{name}.csv.gz").read_bytes())
    assert (reading.kind, reading.frame.height, reading.rows_rejected) == ("table", rows, 0)
    assert list(reading.columns.values()).count("text") == texts

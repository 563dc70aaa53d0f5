import gzip
import io
import zipfile
from datetime import date, datetime, time

import polars as pl
import pytest

from buycast_models.errors import DataError
from buycast_models.simulation import audience_tgi, shop_events
from tests.file_reading import parquet, read, workbook

EVENTS = shop_events(4)
CSV = EVENTS.write_csv()


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def as_workbook(frame):
    frame = frame.with_columns(pl.selectors.datetime().dt.replace_time_zone(None))
    return workbook(data=[["A title"], [], frame.columns, *frame.rows()])


FORMATS = {
    "csv": lambda frame: frame.write_csv(),
    "gzip": lambda frame: gzip.compress(frame.write_csv().encode()),
    "zip": lambda frame: zipped(export=frame.write_csv()),
    "semicolons": lambda frame: frame.write_csv(separator=";", decimal_comma=True),
    "tabs": lambda frame: frame.write_csv(separator="\t"),
    "quoted": lambda frame: frame.write_csv(quote_style="always"),
    "windows": lambda frame: frame.write_csv(include_bom=True, line_terminator="\r\n"),
    "old mac": lambda frame: frame.write_csv(line_terminator="\r"),
    "spaces": lambda frame: frame.write_csv(quote_style="always").replace('","', '", "'),
    "title": lambda frame: "sep=,\nOrders, all shops\nExported:,2025-01-01\n\n" + frame.write_csv(),
    "empty rows": lambda frame: frame.write_csv().replace("\n", "\n\n,,,\n  \n"),
    "trailing separator": lambda frame: frame.write_csv().replace("\n", ",\n").replace(",\n", "\n", 1),
    "json lines": lambda frame: frame.write_ndjson(),
    "parquet": parquet,
    "xlsx": as_workbook,
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_events_that_were_written(name):
    reading = read(FORMATS[name](EVENTS))
    assert (reading.kind, reading.rows_rejected) == ("events", 0)
    assert reading.frame.equals(EVENTS)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_table(name):
    table = audience_tgi(12).select(
        "audience_id", "books", third=pl.col("toys").round() / 1024, whole=2.0, member=pl.col("pets") > 90
    )
    reading, clean = read(FORMATS[name](table)), read(table.write_csv())
    assert list(reading.columns.values()) == ["text", "number", "number", "number", "boolean"]
    assert reading.frame.equals(clean.frame)
    assert reading.frame["third"].cast(pl.Float64).equals(table["third"])


def test_another_encoding_is_an_option_that_the_message_names():
    content = "customer,date\nZoë,2024-01-01\n"
    for encoding in ("cp1252", "utf-16"):
        with pytest.raises(DataError, match="`encoding`"):
            read(content.encode(encoding))
        assert read(content.encode(encoding), encoding=encoding).frame["customer_id"].to_list() == ["Zoë"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (gzip.compress(CSV.encode())[:-200], "cut off"),
        (zipped(a=CSV)[:-30], "damaged"),
        (zipped(a=CSV, b=CSV), "holds 2 files"),
        (parquet(EVENTS)[:-50], "damaged"),
        (b"\xd0\xcf\x11\xe0 and so on", "save it as xlsx"),
        (b"\0\1\2\3", "not CSV"),
        (b'[\n{"a": 1}\n]', "JSON Lines"),
        (b"a,2024-01-01,12.5\nb,2024-01-02,3.5\n", "add a header"),
        (b"a,b,a\n1,2,3\n", "two columns are named 'a'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_one_of_several_sheets_is_chosen_by_name():
    book = workbook(May=[["a", "b"], [1, 2]], June=[["a", "b"], [3, 4]])
    with pytest.raises(DataError, match=r"`sheet`.*May, June"):
        read(book)
    assert read(book, sheet="june").frame.rows() == [("3", "4")]


def test_a_workbook_keeps_ids_as_text_and_rejects_those_that_lost_digits():
    ids = ["007", 17850, str(2**60), 2.1e18]
    rows = [[customer, date(2024, 1, 2), time(3, 4)] for customer in ids]
    reading = read(workbook(data=[[], ["customer", "date", "time"], *rows]))
    assert reading.frame["customer_id"].to_list() == ["007", "17850", str(2**60)]
    assert reading.frame[0, "timestamp"].replace(tzinfo=None) == datetime(2024, 1, 2, 3, 4)
    assert "lost digits" in reading.causes[6]


def test_parquet_ids_keep_their_digits_or_are_rejected():
    frame = pl.DataFrame({"user_id": [2**53 + 1, 42], "date": date(2024, 1, 2), "tags": [[1], []]})
    assert read(parquet(frame)).frame["customer_id"].to_list() == [str(2**53 + 1), "42"]
    assert "lost digits" in read(parquet(frame.cast({"user_id": pl.Float64}))).causes[1]


def test_json_lines_may_be_nested_broken_and_late_with_a_key():
    line = '{"user": {"id": %d}, "time": "2024-01-01"%s}\n'
    reading = read(line % (2**70, "") * 10_001 + "\n{broken\n[1]\n" + line % (1, ', "amount": 2.5'))
    assert reading.frame[0, "customer_id"] == str(2**70)
    assert reading.frame["amount"].tail(2).to_list() == [None, 2.5]
    assert list(reading.causes) == [10_003, 10_004]

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from buycast.reading.options import ReadOptions
from buycast_models.errors import DataError
from tests.file_reading import read, read_column

MOMENT = datetime(2024, 1, 31, 14, 30, tzinfo=UTC)


def times(values, **options):
    return read_column("timestamp", values, **options).frame["timestamp"].to_list()


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31 14:30:00", "2024-01-31T14:30:00.000", "2024-01-31T16:30:00+02:00",
        "2024-01-31T14:30Z", "2024-01-31 09:30:00 -0500", "2024-01-31 14:30:00 UTC",
        "2024-01-31 20:00:00+05:30", "2024/1/31 14:30", "31/01/2024 14:30", "31.01.24 14:30:00",
        "1/31/2024 2:30 PM", "31-Jan-24 14:30", "Jan 31, 2024, 2:30pm", "Wed, 31 Jan 2024 14:30:00 GMT",
        "January 31st 2024 at 2:30 p.m.", "2024年1月31日 14:30", "20240131143000", "20240131T143000Z",
        "1706711400", "1706711400.0", "1706711400000", "1706711400000000", "1706711400000000000",
        "45322.6041666667", "2024-01-31 14:30:00+00",
    ],
)  # fmt: skip
def test_usual_spellings_give_the_same_instant(text):
    assert times([text]) == [MOMENT]


@pytest.mark.parametrize("text", ["2024-01-31", "20240131", "20240131.0", "31 January 2024", "45322"])
def test_a_date_alone_is_its_midnight(text):
    assert times([text]) == [MOMENT.replace(hour=0, minute=0)]


def test_a_time_without_an_offset_is_in_the_zone_of_the_upload():
    values = ["2024-01-31 15:30:00", "2024-01-31T14:30:00Z", "2024-01-31T16:30:00+02:00"]
    assert times(values, timezone="Europe/Paris") == [MOMENT] * 3
    assert times(values[::-1], timezone="Europe/Paris") == [MOMENT] * 3
    assert times(["1706711400"], timezone="Europe/Paris") == [MOMENT]


def test_times_that_the_clocks_skip_or_repeat_are_kept():
    found = times(["2024-03-31 01:30:00", "2024-10-27 01:30:00"], timezone="Europe/London")
    assert found == [datetime(2024, 3, 31, 1, 30, tzinfo=UTC), datetime(2024, 10, 27, 0, 30, tzinfo=UTC)]


def test_one_order_of_day_and_month_holds_for_the_column():
    assert [time.month for time in times(["01/05/19", "30/04/19"])] == [5, 4]
    assert [time.month for time in times(["01/05/19", "04/30/19"])] == [1, 4]


def test_the_row_that_settles_the_order_may_come_late():
    assert times(["01/05/2019"] * 100_000 + ["30/05/2019"])[0].month == 5


@pytest.mark.parametrize("values", [["01/05/19", "02/05/19"], ["30/04/19", "04/30/19", "01/05/19"]])
def test_an_unsettled_order_asks_for_day_first(values):
    with pytest.raises(DataError, match=r"line 2.*`day_first`"):
        times(values)
    assert times(values, day_first=True)[-1].month == 5


@pytest.mark.parametrize(
    ("usual", "odd", "cause"),
    [
        ("2024-01-01", "2099-01-01", "future"),
        ("2024-01-01", (datetime.now(UTC) + timedelta(days=3)).strftime("%F"), "future"),
        ("2024-01-01 00:00:00", "1970-01-01 00:00:00", "before 1980"),
        ("2024-01-01", "2024-02-30", "cannot be read"),
        ("2024-01-01", "2024-01-01 25:00", "cannot be read"),
        ("2024-01-01", "2024-01-01 10:00 EST", "cannot be read"),
        ("2024-01-01", None, "no time"),
        ("1706711400", "45322", "before 1980"),
        ("1706711400", "1e999", "cannot be read"),
    ],
    ids=range(9),
)
def test_an_impossible_time_is_rejected_and_counted(usual, odd, cause):
    reading = read_column("timestamp", [usual, usual, odd], timezone="Asia/Tokyo")
    assert reading.frame.height == 2
    assert cause in reading.causes[4]


def test_date_and_time_may_stand_in_two_columns():
    assert read("Time,Customer,Date\n2:30 PM,a,31/01/2024\n").frame["timestamp"].to_list() == [MOMENT]


@pytest.mark.parametrize("options", [{"timezone": "Mars/Base"}, {"timezone": "../x"}, {"encoding": "zip"}])
def test_unknown_zones_and_encodings_are_refused(options):
    with pytest.raises(ValidationError, match="must be the name"):
        ReadOptions(**options)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    moments=st.lists(st.datetimes(datetime(1981, 1, 1), datetime(2025, 1, 1)), min_size=1, max_size=5),
    spelling=st.sampled_from(["%F %T.%f", "%d/%m/%y %T.%f", "%b %d, %Y %I:%M:%S.%f %p", "%FT%T.%fZ"]),
)
def test_written_times_are_read_back(moments, spelling):
    found = times([moment.strftime(spelling) for moment in moments], day_first=True)
    assert found == [moment.replace(tzinfo=UTC) for moment in moments]


def test_a_column_without_any_time_is_refused_with_the_ways_out():
    with pytest.raises(DataError, match=r"holds no times.*`columns`.*`kind`"):
        times(["12", "40", "7", "300", "25"])

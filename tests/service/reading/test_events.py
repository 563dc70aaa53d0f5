import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast.reading.vocabulary import customer_column, event_name
from buycast_models.errors import DataError
from buycast_models.events.frames import encode_frame
from buycast_models.events.records import PURCHASE, REFUND
from tests.file_reading import read, read_column
from tests.real_data import real_file


def prices(values, **options):
    return read_column("price", values, **options).frame["price"].to_list()


def test_columns_are_known_by_their_usual_names_and_others_are_left_out():
    reading = read("Customer ID ,ORDER_DATE,Unit Price (EUR),Street\n1,2024-01-01,2,High Street\n")
    assert reading.columns == {
        "customer_id": "Customer ID",
        "timestamp": "ORDER_DATE",
        "price": "Unit Price (EUR)",
    }
    assert reading.frame.columns == ["customer_id", "timestamp", "price"]
    assert (customer_column(["Email", "User-Id"]), customer_column(["id"])) == ("User-Id", None)


def test_the_option_columns_maps_names_and_leaves_fields_out():
    text = "Wer,Wann,price\n1,2024-01-01,2\n"
    reading = read(text, columns={"customer_id": "wer", "timestamp": "Wann", "price": None})
    assert reading.columns == {"customer_id": "Wer", "timestamp": "Wann"}
    with pytest.raises(DataError, match=r"customer_id.*`columns`.*Wer, Wann"):
        read(text, kind="events")
    with pytest.raises(DataError, match="'Zeit' for timestamp"):
        read(text, columns={"customer_id": "Wer", "timestamp": "Zeit"})


def test_ids_keep_leading_zeros_and_long_digits():
    ids = ["42", "42.0", "007", "7", str(2**53), str(2**53 + 1), "Zoe\u0308", "Zoë"]
    batch = encode_frame(read_column("customer_id", ids).frame)
    assert set(batch.customer_ids.values()) == {"42", "007", "7", str(2**53), str(2**53 + 1), "Zoë"}


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("", "guest"),
        ("NULL", "guest"),
        ("Guest", "guest"),
        ("x" * 513, "longer"),
        ("a\0b", "NUL"),
        ("1.2E+18", "lost"),
    ],
    ids=range(6),
)
def test_a_row_without_a_usable_customer_is_rejected(value, cause):
    assert cause in read_column("customer_id", ["a", value]).causes[3]


def test_event_names_are_made_canonical_and_others_are_kept():
    names = {
        "PV": "view",
        "Product Added": "cart",
        "add_to_wishlist": "favorite",
        "Buy": "purchase",
        "Search": "Search",
    }
    assert read_column("event", list(names)).frame["event"].to_list() == list(names.values())
    assert event_name(" Order Refunded ") == "refund"


def test_event_codes_need_event_names():
    with pytest.raises(DataError, match=r"codes \(0, 1\).*`event_names`"):
        read_column("type", ["0", "1"])
    reading = read_column("type", ["0", "1.0", "2"], event_names={"0": "pv", "1": "purchase"})
    assert reading.frame["event"].to_list() == ["view", "purchase"]
    assert "does not explain" in reading.causes[4]


def test_a_type_column_without_event_names_does_not_turn_orders_into_activity():
    assert "event" not in read_column("type", ["online", "in store"]).columns


def test_negative_rows_are_refunds():
    events = encode_frame(read_column("amount", ["5", "(5.00)", "-£5", "5-"]).frame).events
    assert events["kind"].tolist() == [PURCHASE, REFUND, REFUND, REFUND]


@pytest.mark.parametrize(
    "text", ["1234.5", "$1,234.50", "1.234,50 €", "1\u202f234,5", "CHF 1'234.50", "1.2345e3", "+１２３４.５"]
)
def test_usual_spellings_give_the_same_number(text):
    assert prices([text, "N/A", None]) == [1234.5, None, None]


@pytest.mark.parametrize("text", ["inf", "1e999", "1e12", "about 5", "1,2,3", "#DIV/0!", "٣"])
def test_infinite_absurd_and_unreadable_numbers_are_rejected(text):
    assert "price is" in read_column("price", ["1", text]).causes[3]


def test_the_decimal_mark_comes_from_other_values_or_is_asked_for():
    assert prices(["1,234", "2.5"]) == [1234, 2.5]
    assert prices(["1,234", "2,5"]) == [1.234, 2.5]
    assert prices(["1,234"] * 80_000 + ["2,5"])[0] == 1.234
    assert prices(["1.234"]) == [1.234]
    assert read("user;date;qty;price\na;2024-01-01;1.200;2,5\n").frame["quantity"].to_list() == [1200]
    for text in ('user,date,price\na,2024-01-01,"1,234"\n', "user;date;price\na;2024-01-01;1.234\n"):
        with pytest.raises(DataError, match=r"line 2.*`decimal_mark`"):
            read(text)
    assert prices(["1,234"], decimal_mark=".") == [1234]


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=1),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_written_amounts_are_read_back(cents, marks):
    texts = [f"{each / 100:,.2f} €".translate(str.maketrans(",.", marks)) for each in cents]
    assert prices(texts) == [each / 100 for each in cents]


@pytest.mark.parametrize(
    ("name", "options", "rows", "rejected", "fields"),
    [
        ("online_retail", {}, 541_909, 135_080, "item_id order_id price quantity"),
        ("cdnow", {}, 69_659, 0, "quantity amount"),
        (
            "tmall",
            {"event_names": dict(zip("0123", ["view", "buy", "fav", "cart"], strict=True))},
            182_880,
            0,
            "event brand",
        ),
        ("taobao", {}, 84_476, 1, "event item_id category"),
        ("rees46", {}, 17_435, 1, "event item_id category brand session_id price"),
    ],
)
def test_public_event_logs_are_read_as_they_are(name, options, rows, rejected, fields):
    reading = read(real_file(f"{name}.csv.gz").read_bytes(), **options)
    assert (reading.rows_read, reading.rows_rejected) == (rows, rejected)
    assert reading.frame.columns == ["customer_id", "timestamp", *fields.split()]

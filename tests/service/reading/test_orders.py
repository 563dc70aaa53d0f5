import polars as pl
import pytest

from buycast_models.events.frames import encode_frame
from buycast_models.simulation import shop_events
from tests.file_reading import read
from tests.real_data import real_file
from tests.shop_exports import shopify_csv, woocommerce_csv

EVENTS = shop_events(40)
PURCHASES = EVENTS.filter(pl.col("event") == "purchase")
LONG_ORDERS = PURCHASES.filter(pl.len().over("order_id") > 1)["order_id"].unique().sort().to_list()
EXPORTS = {"shopify": shopify_csv, "woocommerce": woocommerce_csv}


def cells(content):
    return pl.read_csv(content, infer_schema=False)


def spend(frame):
    return encode_frame(frame).events["amount"].sum()


@pytest.mark.parametrize("layout", EXPORTS)
def test_an_export_gives_the_purchases_of_the_clean_file(layout):
    reading = read(EXPORTS[layout](EVENTS))
    fields = [pl.col("timestamp").dt.truncate("1m"), "item_id", "price", "quantity"]
    found = reading.frame.select(pl.col("customer_id").str.head(7).str.to_uppercase(), *fields)
    assert (reading.layout, reading.rows_rejected) == (layout, 0)
    assert sorted(found.rows()) == sorted(PURCHASES.select("customer_id", *fields).rows())
    assert spend(reading.frame) == pytest.approx(spend(PURCHASES))
    assert "Simulated" not in reading.frame.write_csv()


@pytest.mark.parametrize("layout", EXPORTS)
def test_the_real_header_is_recognised(layout):
    header = real_file(f"exports/{layout}_header.csv").read_bytes()
    assert read(header).columns == read(EXPORTS[layout](EVENTS)).columns


@pytest.mark.parametrize(
    ("layout", "status", "cause"),
    [
        ("shopify", "cancelled", "cancelled"),
        ("shopify", "voided", "voided"),
        ("shopify", "refunded", "refunded"),
        ("woocommerce", "wc-cancelled", "cancelled"),
        ("woocommerce", "Failed", "failed"),
        ("woocommerce", "Pending payment", "not paid"),
    ],
)
def test_every_line_of_a_void_order_is_rejected_in_any_row_order(layout, status, cause):
    export = cells(EXPORTS[layout](EVENTS, {LONG_ORDERS[0]: status})).sample(fraction=1, shuffle=True, seed=0)
    ((found, lines),) = read(export.write_csv()).rejected_causes.items()
    assert cause in found
    assert lines == (PURCHASES["order_id"] == LONG_ORDERS[0]).sum()


def test_guests_are_rejected_and_an_empty_sku_gives_way_to_the_name():
    export = cells(shopify_csv(EVENTS)).with_columns(pl.lit(None).alias("Lineitem sku"))
    export[0, "Email"] = None
    reading = read(export.write_csv())
    assert "guest" in reading.causes[2]
    assert reading.frame["item_id"].to_list() == export["Lineitem name"][1:].to_list()


def test_a_line_keeps_its_id_in_a_later_export_that_shows_a_refund():
    earlier = read(woocommerce_csv(PURCHASES.sort("timestamp", maintain_order=True).head(30))).frame
    later = read(woocommerce_csv(PURCHASES.with_columns(quantity=1))).frame
    assert set(earlier["event_id"]) < set(later["event_id"])
    twice = read(woocommerce_csv(pl.concat([PURCHASES, PURCHASES]))).frame
    assert twice["event_id"].n_unique() == 2 * PURCHASES.height


def test_an_order_total_without_prices_is_counted_once():
    export = cells(woocommerce_csv(EVENTS)).drop("Item Cost")
    totals = export.unique("Order Number")["Order Total Amount"].cast(pl.Float64).sum()
    assert spend(read(export.write_csv()).frame) == pytest.approx(totals)


@pytest.mark.parametrize(("second_total", "expected"), [(10, 10), (4, 14)])
def test_a_total_is_the_orders_only_if_its_lines_repeat_it(second_total, expected):
    text = f"user,date,order,item,total\na,2024-01-01,1,x,10\na,2024-01-01,1,y,{second_total}\n"
    assert spend(read(text).frame) == expected


def test_a_status_voids_purchases_but_not_refund_rows():
    rows = ["5,complete", "5,Canceled", "-5,refunded", "5,"]
    reading = read("user,date,amount,status\n" + "".join(f"a,2024-01-01,{row}\n" for row in rows))
    assert reading.frame["amount"].to_list() == [5, -5, 5]

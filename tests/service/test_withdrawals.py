"""Orders that a later export or message shows to be void."""

from contextlib import closing
from io import BytesIO

import polars as pl
import pytest

from buycast.database.migrate import open_database
from buycast.datasets import withdrawals
from buycast.datasets.erasure import delete_customer
from buycast.datasets.event_reads import event_log
from buycast.datasets.event_writes import append_events
from buycast.datasets.service import get_dataset
from buycast.datasets.uploads import import_file
from buycast.reading.options import ReadOptions
from buycast.segment.service import parse_messages
from buycast.settings import Settings
from buycast_models.simulation import shop_events
from tests.servers import checked, unique
from tests.shop_exports import shopify_csv, woocommerce_csv

PURCHASES = shop_events(40).filter(pl.col("event") == "purchase").sort("timestamp")
ORDERS = PURCHASES["order_id"].unique(maintain_order=True).to_list()
EARLIER = PURCHASES.filter(pl.col("order_id").is_in(ORDERS[:-5]))


class Dataset:
    def __init__(self, settings, database):
        self.settings, self.database, self.name = settings, database, unique("orders")

    def upload(self, content):
        file = BytesIO(content.encode() if isinstance(content, str) else content)
        receipt = import_file(self.database, self.settings, self.name, file, ReadOptions())
        return receipt.rows_stored, receipt.rows_withdrawn

    def track(self, *messages):
        return append_events(self.database, self.name, [parse_messages(list(messages)).arrival])[0]

    @property
    def events(self):
        return event_log(self.database, get_dataset(self.database, self.name)).partitions[0]().events

    @property
    def amounts(self):
        return sorted(amount for amount in self.events["amount"].tolist() if amount == amount)

    @property
    def state(self):
        stored = get_dataset(self.database, self.name)
        ids = self.database.rows("SELECT code FROM event_ids WHERE dataset_id = ? ORDER BY code", stored.id)
        return stored.event_summary, self.events.tobytes(), ids


@pytest.fixture(scope="module")
def new_dataset(new_database, tmp_path_factory):
    settings = Settings(data_dir=tmp_path_factory.mktemp("withdrawals"), database_url=new_database())
    with closing(open_database(settings)) as database:
        yield lambda: Dataset(settings, database)


def generic(*dropped):
    def export(events, statuses=None):
        status = pl.col("order_id").replace_strict(statuses or {}, default="paid", return_dtype=pl.String)
        return events.with_columns(status=status).drop(dropped, strict=False).write_csv()

    return export


def lines(*rows):
    return "\n".join(["user,date,order,item,amount,status", *(f"a,2024-01-{row}" for row in rows)])


def message(day, event, who="userId", **properties):
    sent = {"type": "track", who: who, "event": event, "timestamp": f"2024-01-0{day}T10:00:00Z"}
    return sent | {"messageId": f"{day}{event}", "properties": {"order_id": "1"} | properties}


@pytest.mark.parametrize(
    "export",
    [shopify_csv, woocommerce_csv, generic("event_id"), generic("order_id", "event_id"), generic("item_id")],
    ids=["shopify", "woocommerce", "generic", "no order ids", "no items"],
)
def test_an_old_export_and_a_newer_one_give_what_the_newer_gives_alone(new_dataset, export, monkeypatch):
    monkeypatch.setattr(withdrawals, "_CUSTOMERS_AT_ONCE", 2)
    void = {ORDERS[0]: "cancelled", ORDERS[9]: "refunded", ORDERS[20]: "failed", ORDERS[-6]: "voided"}
    old = export(EARLIER, {ORDERS[3]: "failed", ORDERS[4]: "cancelled"})
    new = export(PURCHASES, void)
    both, alone = new_dataset(), new_dataset()
    alone.upload(new)
    both.upload(old)
    assert both.upload(new)[1] == PURCHASES["order_id"].is_in(list(void)).sum()
    assert both.state == alone.state
    assert [both.upload(again) for again in (old, new, old)] == [(0, 0)] * 3
    assert both.state == alone.state


def test_a_file_of_cancellations_alone_withdraws_only_the_lines_that_it_names(new_dataset):
    dataset, old = new_dataset(), lines("01,1,x,5,paid", "01,1,y,7,paid", "02,2,x,9,paid", "02,2,y,11,paid")
    dataset.upload(old)
    assert dataset.upload(lines("01,1,y,7,cancelled")) == (0, 1)
    assert dataset.upload(lines("02,2,,,cancelled")) == (0, 2)
    assert dataset.upload(old) == (0, 0)
    assert dataset.amounts == [5]
    assert dataset.upload(lines("01,1,x,5,void")) == (0, 1)
    assert get_dataset(dataset.database, dataset.name).row_count == 0


def test_an_older_export_that_comes_second_undoes_nothing(new_dataset):
    dataset = new_dataset()
    dataset.upload(lines("01,1,x,5,cancelled", "02,2,x,7,paid", "03,3,x,9,paid"))
    assert dataset.upload(lines("01,1,x,5,paid", "02,2,x,7,failed")) == (0, 0)
    assert dataset.amounts == [7, 9]


def test_a_failed_order_is_stored_once_it_is_paid(new_dataset):
    dataset, failed = new_dataset(), lines("01,1,x,5,failed")
    assert [dataset.upload(each) for each in (failed, lines("01,1,x,5,paid"), failed)] == [
        (0, 0),
        (1, 0),
        (0, 0),
    ]
    assert dataset.upload(lines("01,1,x,5,cancelled")) == (0, 1)


def test_a_files_own_purchase_outlives_an_equal_line_that_is_void(new_dataset):
    dataset = new_dataset()
    dataset.upload(lines("01,,x,5,paid", "01,,x,5,paid", "01,,x,6,paid"))
    assert dataset.upload(lines("01,,x,5,paid", "01,,x,5,cancelled", "02,2,x,7,failed", "02,2,x,7,paid")) == (
        1,
        1,
    )
    assert dataset.amounts == [5, 6, 7]


def test_a_line_that_woocommerce_refunds_goes_alone(new_dataset):
    dataset, head = new_dataset(), "Order Number,Order Date,Email (Billing),SKU,Quantity (- Refund),Item Cost"
    export = head + "\n1,2024-01-01,a@x,mug,1,5\n1,2024-01-01,a@x,tea,{},7\n"
    assert [dataset.upload(export.format(quantity)) for quantity in (1, 0, 1)] == [(2, 0), (0, 1), (0, 0)]
    assert dataset.amounts == [5]


def test_deleting_a_customer_forgets_their_voids(new_dataset):
    dataset = new_dataset()
    dataset.upload(lines("01,1,x,5,cancelled"))
    delete_customer(dataset.database, dataset.name, "a")
    assert dataset.upload(lines("01,1,x,5,paid")) == (1, 0)


COMPLETED = message(1, "Order Completed", products=[{"sku": "x", "price": 5}, {"sku": "y", "price": 7}])
CANCELLED = message(2, "Order Cancelled")
PART = message(3, "Order Refunded", products=[{"sku": "x", "price": 5}])


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("messages", "amounts"),
    [
        ([COMPLETED, CANCELLED], []),
        ([CANCELLED, COMPLETED], []),
        ([COMPLETED, message(2, "Order Cancelled", order_id="2")], [5, 7]),
        ([COMPLETED, message(2, "Order Refunded")], []),
        ([COMPLETED, message(2, "Order Refunded", total=15)], []),
        ([COMPLETED, PART], [-5, 5, 7]),
        ([COMPLETED, PART, message(2, "Order Refunded", total=7)], []),
        ([COMPLETED, CANCELLED, message(3, "Order Refunded", total=12)], []),
        ([COMPLETED, CANCELLED, PART], []),
        ([COMPLETED, CANCELLED, message(3, "Order Completed", total=9)], [9]),
        ([PART], [-5]),
    ],
)
def test_segments_cancellations_and_full_refunds(new_dataset, messages, amounts, together):
    dataset = new_dataset()
    for _ in range(2):  # the retries
        for batch in [messages] if together else [[each] for each in messages]:
            dataset.track(*batch)
        assert dataset.amounts == amounts


def test_a_customer_cancels_what_they_ordered_as_a_visitor(new_dataset):
    dataset = new_dataset()
    dataset.track(message(1, "Order Completed", who="anonymousId", total=5))
    assert dataset.track(CANCELLED | {"anonymousId": "anonymousId"}) == (1, 1)
    assert dataset.amounts == []


def test_receipts_count_what_was_withdrawn(server):
    name = unique("orders")
    assert server.upload(name, lines("01,1,x,5,paid", "01,2,x,5,paid"))["rows_withdrawn"] == 0
    receipt = server.upload(name, lines("01,2,x,5,cancelled"))
    assert (receipt["rows_read"], receipt["rows_rejected"], receipt["rows_withdrawn"]) == (1, 1, 1)
    reply = checked(server.http.post(f"/segment/{name}/v1/track", json=CANCELLED | {"userId": "a"}))
    assert (reply["rows_withdrawn"], server.get(f"/v1/datasets/{name}")["counts"]["purchase"]) == (1, 0)

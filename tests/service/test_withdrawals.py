"""Orders that a later export or message shows to be void."""

import random
from contextlib import closing
from io import BytesIO

import polars as pl
import pytest

from buycast.database.migrate import open_database
from buycast.datasets import withdrawals
from buycast.datasets.erasure import delete_customer
from buycast.datasets.event_reads import event_log
from buycast.datasets.event_writes import append_events
from buycast.datasets.service import delete_dataset, get_dataset
from buycast.datasets.uploads import import_file
from buycast.reading.options import ReadOptions
from buycast.segment.service import parse_messages
from buycast.settings import Settings
from buycast_models.events.summary import EventSummary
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
        line_id = pl.format("{}/{}", "order_id", pl.int_range(pl.len()).over("order_id"))
        return events.with_columns(status=status, event_id=line_id).drop(dropped).write_csv()

    return export


def lines(*rows):
    return "\n".join(["user,date,order,item,amount,status", *(f"a,2024-01-{row}" for row in rows)])


def message(day, event, who="userId", **properties):
    sent = {"type": "track", who: who, "event": event, "timestamp": f"2024-01-0{day}T10:00:00Z"}
    return sent | {"messageId": f"{day}{event}", "properties": {"order_id": "1"} | properties}


@pytest.mark.parametrize(
    "export",
    [shopify_csv, woocommerce_csv, generic("event_id"), generic("order_id"), generic("item_id", "event_id")],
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


def test_an_order_stays_if_the_file_also_lists_it_as_bought(new_dataset):
    dataset = new_dataset()
    dataset.upload(lines("01,1,x,5,paid", "01,1,y,6,paid"))
    later = lines("01,1,x,5,paid", "01,1,,2,cancelled", "02,2,x,7,failed", "02,2,x,7,paid")
    assert dataset.upload(later) == (1, 0)
    assert dataset.amounts == [5, 6, 7]


WOO = "Order Number,Order Date,Email (Billing),SKU,Quantity,Item Cost,Order Status\n"
MEMBERS = "user,date,order,amount,status\na,2024-01-01,1,5,{}\nb,2024-01-02,2,7,active\n"


@pytest.mark.parametrize(
    ("files", "amounts"),
    [
        ([lines("01,1,x,5,paid"), lines("09,1,x,7,cancelled")], [5]),
        ([lines("09,1,x,7,cancelled"), lines("01,1,x,5,paid")], [5]),
        ([lines("09,1,x,7,paid"), lines("01,1,x,5,cancelled")], [7]),
        ([WOO + "1,2024-01-01,a@x,mug,1,5,completed", WOO + "1,2024-02-01,a@x,tea,1,7,cancelled"], [5]),
        ([WOO + "1,2024-01-01,a@x,mug,1,5,completed\n1,2024-01-01,b@x,tea,1,7,cancelled"], [5]),
        ([lines("01,,x,5,paid", "01,,x,5,paid"), lines("01,,x,5,cancelled")], [5, 5]),
        ([MEMBERS.format("active"), MEMBERS.format("cancelled")], [5, 7]),
        ([lines("01,1,x,5,paid", "02,2,x,7,failed"), lines("01,1,x,5,failed", "02,2,x,7,failed")], [5]),
        (
            [lines("01,1,x,5,paid"), *(lines(f"01,1,x,5,{s}", "02,2,x,7,paid") for s in ("failed", "paid"))],
            [5, 7],
        ),
        (
            [
                WOO + "1,2024-01-01 09:00,a@x,mug,1,5,completed",
                WOO + "1,2024-01-01 10:00,a@x,mug,1,5,cancelled",
            ],
            [],
        ),
        ([WOO + "1,2024-01-01,a@x,mug,1,5,completed", WOO + "1,2024-01-01,a@x,tea,1,7,cancelled"], []),
    ],
    ids=[
        "a number is reused and cancelled",
        "the same, out of order",
        "a cancelled number is reused",
        "another shop",
        "another customer",
        "equal rows without ids",
        "a member's status",
        "an export of the same age from before the payment",
        "an export of the same age from after the payment",
        "another time zone",
        "an edited order",
    ],
)
def test_a_void_row_names_its_own_order_and_no_other(new_dataset, files, amounts):
    dataset = new_dataset()
    for file in files * 2:
        dataset.upload(file)
    assert dataset.amounts == amounts


LIVES = [["paid"], ["paid", "refunded"], ["paid", "cancelled"], ["cancelled"], ["failed"], ["failed", "paid"]]


@pytest.mark.parametrize("seed", range(6))
def test_exports_in_any_order_keep_every_real_purchase_and_no_order_shown_void(new_dataset, seed):
    """An order a day, with numbers that recur. Its amount is its day, and its status changes once."""
    rng, dataset = random.Random(seed), new_dataset()
    orders = {day: (rng.choice("ab"), rng.choice(LIVES), day + rng.randint(1, 8)) for day in range(1, 25)}
    periods = [(rng.choice([1, max(1, made - 8)]), made) for made in rng.choices(range(1, 32), k=5)]
    bought, void, rows = set(), set(), 0
    for start, made in rng.choices(periods, k=8):
        file = ["user,date,order,amount,status"]
        for day in range(start, min(made, 24) + 1):
            user, life, changed = orders[day]
            status = life[-1] if made >= changed else life[0]
            file.append(f"{user},2024-01-{day:02},{day % 5},{day},{status}")
            if status != "failed":
                (bought if status == "paid" else void).add(day)
        stored, withdrawn = dataset.upload("\n".join(file))
        rows += stored - withdrawn
        assert dataset.amounts == sorted(bought - void)
        summary = dataset.state[0]
        assert summary.rows == rows == len(bought - void)
        assert not rows or summary == EventSummary.of(dataset.events)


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
        (
            [
                COMPLETED,
                CANCELLED,
                message(3, "Order Completed", total=9),
                message(4, "Order Refunded", total=2),
            ],
            [-2, 9],
        ),
        ([COMPLETED, message(2, "Order Refunded", refund_amount=3)], [5, 7]),
        (
            [COMPLETED, message(2, "Order Refunded", products=[{"name": "p"}, {"name": "q"}], total=3)],
            [-3, 5, 7],
        ),
        ([message(1, "Order Completed", products=[{"sku": "x", "price": 5}, {"sku": "y"}]), PART], [-5, 5]),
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


@pytest.mark.parametrize("whole", [False, True])
def test_no_void_outlives_its_person_or_its_dataset(new_dataset, whole):
    dataset, query = new_dataset(), "SELECT customer FROM voids WHERE dataset_id = ?"
    dataset.track(CANCELLED | {"anonymousId": "visitor"})
    dataset_id = get_dataset(dataset.database, dataset.name).id
    assert len(dataset.database.rows(query, dataset_id)) == 2
    if whole:
        delete_dataset(dataset.database, dataset.name)
    else:
        delete_customer(dataset.database, dataset.name, "visitor")
    assert dataset.database.rows(query, dataset_id) == []


def test_receipts_count_what_was_withdrawn(server):
    name = unique("orders")
    assert server.upload(name, lines("01,1,x,5,paid", "01,2,x,5,paid"))["rows_withdrawn"] == 0
    receipt = server.upload(name, lines("01,2,x,5,cancelled"))
    assert (receipt["rows_read"], receipt["rows_rejected"], receipt["rows_withdrawn"]) == (1, 1, 1)
    reply = checked(server.http.post(f"/segment/{name}/v1/track", json=CANCELLED | {"userId": "a"}))
    assert (reply["rows_withdrawn"], server.get(f"/v1/datasets/{name}")["counts"]["purchase"]) == (1, 0)

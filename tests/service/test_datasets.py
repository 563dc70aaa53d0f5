import gzip
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from buycast.database.migrate import open_database
from buycast.datasets import spool
from buycast.datasets.compaction import Compactor
from buycast.datasets.event_reads import event_log
from buycast.datasets.event_writes import append_events
from buycast.datasets.json_events import parse_events
from buycast.datasets.service import get_dataset
from buycast.settings import Settings
from buycast_models.events.frames import encode_frame
from buycast_models.events.records import EVENT
from tests.real_data import real_file
from tests.servers import checked, problem, unique

CLICKS = "customer_id,timestamp,event\n" + "1,2024-03-01,view\n" * 3 + "2,2024-03-02,purchase\n"


def counts(receipt):
    parts = tuple(receipt[f"rows_{name}"] for name in ("stored", "duplicate", "rejected"))
    assert sum(parts) == receipt["rows_read"]
    return parts


def test_equal_rows_are_kept_and_an_overlapping_export_adds_only_what_is_new(server):
    name = unique("clicks")
    assert counts(server.upload(name, CLICKS)) == (4, 0, 0)
    assert counts(server.upload(name, gzip.compress(CLICKS.encode()))) == (0, 4, 0)
    assert counts(server.upload(name, CLICKS + "1,2024-03-01,view\n3,2024-03-05,cart\n")) == (2, 4, 0)
    dataset = server.get(f"/v1/datasets/{name}")
    assert (dataset["rows"], dataset["counts"]["view"], dataset["last_event"]) == (
        6,
        4,
        "2024-03-05T00:00:00Z",
    )


def test_a_row_in_a_file_and_the_same_event_as_json_are_one(server):
    name = unique("both")
    server.upload(
        name, "customer_id,timestamp,price,quantity\n42.0,2024-03-01 10:00,0.1,3\n", timezone="Europe/Athens"
    )
    event = {"customer_id": 42, "price": 0.1, "quantity": 3, "amount": 0.3}
    for spelling in ("2024-03-01T10:00:00+02:00", "2024-03-01T08:00:00Z", "2024-03-01T08:00:00", 1709280000):
        assert counts(server.send_events(name, [event | {"timestamp": spelling}])) == (0, 1, 0)


def test_an_event_id_is_stored_once_whatever_else_it_says(server):
    name, event = unique("ids"), {"customer_id": "1", "timestamp": "2024-03-01T10:00:00Z", "event_id": "a"}
    assert counts(server.send_events(name, [event, event, event | {"event_id": "b"}])) == (2, 1, 0)
    assert counts(server.send_events(name, [event | {"customer_id": "2", "timestamp": "2024-04-01"}])) == (
        0,
        1,
        0,
    )


def test_requests_sent_at_once_each_get_their_own_receipt(server):
    name = unique("rush")
    batches = [
        [{"customer_id": n, "timestamp": "2024-03-01", "event_id": f"{n}-{k}"} for k in range(n)]
        for n in range(1, 21)
    ]
    with ThreadPoolExecutor(16) as pool:
        stored = [
            receipt["rows_stored"]
            for receipt in pool.map(lambda batch: server.send_events(name, batch), batches * 2)
        ]
    assert [sorted(twice) for twice in zip(stored[:20], stored[20:], strict=True)] == [
        [0, n] for n in range(1, 21)
    ]
    assert server.get(f"/v1/datasets/{name}")["rows"] == 210


def test_bad_events_are_reported_by_position_and_the_good_ones_stored(server):
    good = {"customer_id": "1", "timestamp": "2024-03-01T10:00:00Z"}
    faults = {
        "future": {"timestamp": "2099-01-01T00:00:00Z"},
        "customer_id is missing": {"customer_id": None},
        "timestamp is 'soon'": {"timestamp": "soon"},
        "amount is 'NaN'": {"amount": "NaN"},
        "item_id": {"item_id": {"nested": 1}},
        "event is missing": {"event_type": "view"},
    }
    name = unique("mixed")
    receipt = server.send_events(name, [good, *(good | fault for fault in faults.values()), 7])
    assert counts(receipt) == (1, 0, 7)
    for position, (cause, rejection) in enumerate(
        zip([*faults, "object"], receipt["rejected"], strict=True), 1
    ):
        assert rejection["position"] == position
        assert cause in rejection["cause"]
    assert server.get(f"/v1/datasets/{name}")["last_event"] == good["timestamp"]


def test_a_file_that_breaks_near_its_end_stores_nothing(server, shop):
    name = unique("broken")
    assert problem(server.send_file(name, gzip.compress(shop.write_csv().encode())[:-200]), 422)
    assert name in problem(server.http.get(f"/v1/datasets/{name}"), 404)


def test_bad_options_are_named(server):
    assert "timezone" in problem(server.send_file("x", CLICKS, timezone="Mars/Olympus"), 422)
    assert "colums" in problem(server.send_file("x", CLICKS, colums={}), 422)
    assert "JSON" in problem(
        server.http.post("/v1/datasets/x/files", files={"file": CLICKS}, data={"options": "{"}), 422
    )


def test_a_table_appends_by_column_name_and_refuses_other_contents(server):
    name = unique("table")
    assert counts(server.upload(name, "a,b\n1,x\n1,x\n2,y\n")) == (3, 0, 0)
    assert counts(server.upload(name, "B,A\ny,2\nx,1\nx,1\n")) == (0, 3, 0)
    assert counts(server.upload(name, "B,A\nz,3\n")) == (1, 0, 0)
    assert "['c']" in problem(server.send_file(name, "a,c\n1,2\n"), 422)
    assert "holds a table" in problem(server.send_file(name, CLICKS), 409)
    assert server.get(f"/v1/datasets/{name}")["rows"] == 4


def test_a_cumulative_table_adds_only_its_new_rows(server):
    name, rows = unique("table"), pl.DataFrame({"a": [1, 1, None, *range(2, 30), 1, 50, 50], "b": "x"})
    later = rows.reverse().select(B="b", A="a")
    assert counts(server.upload(name, rows[:-3])) == (31, 0, 0)
    assert counts(server.upload(name, later)) == (3, 31, 0)
    assert counts(server.upload(name, later)) == (0, 34, 0)
    assert server.get(f"/v1/datasets/{name}")["rows"] == 34


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([1], [1, 2]),
        ([0, 1, 1], [1, 0, 0, 1]),
        (range(30), [*range(30)] * 3),
        (range(200), range(100, 300)),
    ],
    ids=["one row", "two values", "common rows", "a repeated run"],
)
def test_a_table_in_parts_keeps_the_rows_that_they_share(server, first, second):
    name = unique("table")
    for part in (first, second):
        assert counts(server.upload(name, pl.DataFrame({"x": part, "y": "k"}))) == (len(part), 0, 0)


def test_a_preview_stores_nothing(server):
    before = server.get("/v1/datasets")
    preview = checked(server.http.post("/v1/preview", files={"file": CLICKS + ",2024-03-02,view\n"}))
    assert (preview["kind"], preview["rejected"][0]["line"]) == ("events", 6)
    assert preview["rows"][0] == {"customer_id": "1", "timestamp": "2024-03-01T00:00:00Z", "event": "view"}
    assert server.get("/v1/datasets") == before


def test_deleting_a_customer_or_a_dataset(server):
    name, table = unique("erase"), unique("erase")
    server.upload(name, CLICKS)
    assert checked(server.http.delete(f"/v1/datasets/{name}/customers/2.0")) == {"rows_deleted": 1}
    dataset = server.get(f"/v1/datasets/{name}")
    assert (dataset["rows"], dataset["counts"]["purchase"], dataset["last_event"]) == (
        3,
        0,
        "2024-03-01T00:00:00Z",
    )
    server.upload(table, "customer_id,x\na/b,1\na/b,2\nc,3\n")
    assert checked(server.http.delete(f"/v1/datasets/{table}/customers/a%2Fb")) == {"rows_deleted": 2}
    checked(server.http.delete(f"/v1/datasets/{name}"))
    assert counts(server.upload(name, CLICKS)) == (4, 0, 0)


def test_online_retail_as_it_is(server):
    with real_file("online_retail.csv.gz").open("rb") as file:
        receipt = server.upload(name := unique("retail"), file)
    assert counts(receipt) == (406_829, 0, 135_080)
    assert server.get(f"/v1/datasets/{name}")["counts"]["refund"] == 8905


def test_tgi_of_events_and_of_counts(server):
    events, table = unique("tgi"), unique("tgi")
    lines = ["a,2024-03-01,view,tea"] * 30 + ["b,2024-03-01,view,tea"] * 10 + ["b,2024-03-01,view,jam"] * 40
    server.upload(events, "\n".join(["customer_id,timestamp,event,category", *lines]))
    answer = server.get(f"/v1/datasets/{events}/tgi")
    assert answer["population"] == {"tea": 0.5, "jam": 0.5}
    assert {row["customer_id"]: row["tgi"] for row in answer["rows"]}["a"] == {"tea": 175, "jam": 25}
    server.upload(table, "audience,tea,jam\nyoung,30,10\nold,10,30\n")
    rows = server.get(f"/v1/datasets/{table}/tgi", customer_id="old")["rows"]
    assert rows == [{"customer_id": "old", "tgi": {"tea": 50, "jam": 150}}]


def test_a_spool_on_disk_gives_what_one_in_memory_does(shop, tmp_path, monkeypatch):
    def spooled():
        held = spool.Spool(tmp_path)
        for part in shop.iter_slices(7000):
            held.add(encode_frame(part))
        return len(list(tmp_path.iterdir())), b"".join(part.events.tobytes() for part in held.parts())

    in_memory = spooled()
    monkeypatch.setattr(spool, "ROWS_IN_MEMORY", 10_000)
    on_disk = spooled()
    assert in_memory[0] == 0 < on_disk[0]
    assert on_disk[1] == in_memory[1]
    assert len(on_disk[1]) == shop.height * EVENT.itemsize


@pytest.fixture
def database(new_database, tmp_path):
    opened = open_database(Settings(data_dir=tmp_path, database_url=new_database()))
    yield opened
    opened.close()


def test_compaction_joins_chunks_and_changes_no_history(database, shop):
    events = shop.head(40).with_columns(
        pl.col("timestamp").dt.to_string("iso:strict"), customer_id=pl.lit("1")
    )
    for event in events.reverse().to_dicts():
        append_events(database, "live", [parse_events([event]).arrival])
    load = event_log(database, get_dataset(database, "live")).partitions[0]
    before = load().events.tobytes()
    assert database.rows("SELECT count(*) FROM event_chunks")[0][0] > 32
    Compactor(database).compact()
    assert database.rows("SELECT count(*) FROM event_chunks") == [(1,)]
    assert load().events.tobytes() == before

"""Inputs that other tools get wrong, as they arrive over HTTP."""

import json

import pytest

from tests.servers import checked, problem, unique
from tests.stocked import stocked_server

NOON = "2025-06-01T12:00:00Z"
ROW = {"age": 30, "plan": "a", "member": True}


@pytest.fixture(scope="module")
def stocked(new_database, tmp_path_factory):
    with stocked_server(tmp_path_factory, new_database()) as running:
        yield running


def order(customer, timestamp, amount=60, **more):
    return {"customer_id": customer, "timestamp": timestamp, "amount": amount, **more}


def probability(stocked, *events, as_of=NOON):
    """Of a customer who has these events alone."""
    rows = [{"customer_id": events[0]["customer_id"]}]
    return stocked.score("repeat", rows, events=events, as_of=as_of)[0]["probability"]


def test_equal_instants_give_equal_scores(stocked):
    spellings = (
        "2025-05-01T10:00:00+02:00",
        "2025-05-01T08:00:00Z",
        "2025-05-01t08:00:00z",
        "2025-05-01 08:00",
    )
    assert len({probability(stocked, order("x", moment)) for moment in spellings}) == 1


def test_an_order_at_the_cut_off_counts_and_a_later_one_does_not(stocked):
    first = order("x", "2025-03-01")
    alone = probability(stocked, first)
    assert probability(stocked, first, order("x", "2025-06-01T12:00:00.000001Z")) == alone
    assert probability(stocked, first, order("x", NOON)) != alone


def test_lines_of_one_order_are_one_occasion(stocked):
    whole = probability(stocked, order("x", "2025-05-01"))
    assert probability(stocked, *[order("x", "2025-05-01", 5, order_id=1)] * 12) == pytest.approx(whole)
    two = (order("x", "2025-05-01", 30, order_id=number) for number in (1, 2))
    assert probability(stocked, *two) == pytest.approx(whole)


def test_a_refund_is_no_purchase_and_scores_stay_finite(stocked):
    name = unique("refunds")
    events = [order("x", "2025-05-01"), order("x", "2025-05-09", -900), order("y", "2025-05-09", quantity=-1)]
    stocked.send_events(name, events)
    counts = stocked.get(f"/v1/datasets/{name}")["counts"]
    assert (counts["purchase"], counts["refund"]) == (1, 2)
    assert all(0 < score["probability"] < 1 for score in stocked.score("repeat", events=events, reasons=3))


def test_an_event_of_2099_moves_nothing(stocked):
    def scored():
        return checked(stocked.http.post("/v1/models/repeat/score", json={"rows": [{"customer_id": "1"}]}))

    before = scored()
    assert stocked.upload("shop", "customer_id,timestamp\n1,2099-01-01\n")["rows_rejected"] == 1
    assert stocked.send_events("shop", [order("1", "2099-01-01")])["rows_rejected"] == 1
    assert scored() == before


def test_which_ids_are_one_customer(stocked):
    stocked.upload(
        "shop", f"customer_id,timestamp\n90042.0,2025-05-01\n090007,2025-05-01\n{2**53 + 1},2025-05-01\n"
    )
    stocked.send_events("shop", [order("Zoe\u0308", "2025-05-01")])
    known = [90042, 90042.0, "90042", "090007", 2**53 + 1, str(2**53 + 1), "Zo\u00eb"]
    others = ["90007", 90007, 2**53, 2**53 + 2]
    scores = stocked.score("repeat", [{"customer_id": value} for value in known + others])
    assert [score["known"] for score in scores] == [True] * len(known) + [False] * len(others)
    assert scores[0] == scores[1] == scores[2]
    rounded = stocked.http.post("/v1/models/repeat/score", json={"rows": [{"customer_id": float(2**53)}]})
    assert "as text" in problem(rounded, 422)


def test_guests_are_never_one_customer(stocked):
    name, guests = unique("guests"), ["", " ", "guest", "null", "NaN", "undefined"]
    as_file = stocked.upload(name, "customer_id,timestamp\n" + "".join(f"{g},2025-05-01\n" for g in guests))
    as_json = stocked.send_events(name, [order(guest, "2025-05-01") for guest in guests])
    for receipt in (as_file, as_json):
        assert (receipt["rows_stored"], receipt["rows_rejected"]) == (0, len(guests))
        assert all("customer" in cause for cause in receipt["rejected_causes"])


def test_a_column_of_dates_is_read_one_way(stocked):
    name, header = unique("dates"), "customer_id,date\n"
    assert "day_first" in problem(stocked.send_file(name, header + "1,01/05/19\n2,02/05/19\n"), 422)
    stocked.upload(name, header + "1,01/05/19\n2,30/04/19\n")
    assert stocked.get(f"/v1/datasets/{name}")["last_event"] == "2019-05-01T00:00:00Z"


def test_a_rows_fields_are_matched_by_name_and_a_gap_is_typical(stocked):
    typical = stocked.get("/v1/models/table/versions/1")["example"]["age"]
    rows = [ROW, {"MEMBER": True, "Plan": "a", "age": 30.0}, ROW | {"age": None}, ROW | {"age": typical}]
    plain, respelled, gap, filled = stocked.score("table", rows)
    assert plain == respelled != gap == filled


@pytest.mark.parametrize("value", ["NaN", '"NaN"', "1e999", "-Infinity", '"1e999"'])
def test_what_is_no_number_is_refused(stocked, value):
    for path, body in (
        ("table/score", {"rows": [ROW | {"age": "?"}]}),
        ("repeat/score", {"events": [order("x", NOON, "?")]}),
        ("repeat/score", {"rows": [{"customer_id": "1"}], "as_of": "?"}),
        ("new/train", {"task": "repeat_purchase", "dataset": "shop", "horizon_days": "?"}),
    ):
        problem(stocked.http.post(f"/v1/models/{path}", content=json.dumps(body).replace('"?"', value)), 422)


def test_a_link_after_the_newest_event_counts_unless_a_moment_is_named(stocked):
    stocked.send_events("shop", [order(None, "2025-05-01", anonymous_id="late-cookie", category="tea")])
    link = {"links": [{"anonymous_id": "late-cookie", "customer_id": "late"}]}
    changed = [checked(stocked.http.post("/v1/datasets/shop/links", json=link))["changed"] for _ in range(2)]
    assert changed == [True, False]
    for moment, name in (({}, "late"), ({"as_of": NOON}, "late-cookie")):
        assert stocked.score("repeat", [{"customer_id": "late"}], **moment)[0]["known"] == (name == "late")
        exported = stocked.get("/v1/models/repeat/scores", format="json", **moment)
        for rows in (exported, stocked.get("/v1/datasets/shop/tgi", **moment)["rows"]):
            assert {row["customer_id"] for row in rows} & {"late", "late-cookie"} == {name}


def test_column_names_are_never_patterns(stocked):
    name = unique("names")
    assert stocked.upload(name, "audience,*,^(a$\nx,3,1\ny,1,3\n")["rows_stored"] == 2
    assert stocked.upload(name, "^(A$,*,audience\n3,1,y\n1,3,x\n")["rows_duplicate"] == 2
    assert stocked.upload(name, "^(A$,*,audience\n2,2,z\n")["rows_stored"] == 1
    assert stocked.get(f"/v1/datasets/{name}/tgi")["rows"][0]["tgi"] == {"*": 150, "^(a$": 50}


def test_shuffled_rows_give_the_same_model(server, repeat, shop):
    name = unique("shuffled")
    server.upload(name, shop.sample(fraction=1, shuffle=True, seed=0))
    version = server.train(name, task="repeat_purchase", dataset=name, horizon_days=60)
    assert version["checksum"] == repeat["checksum"]
    assert server.get(f"/v1/models/{name}/scores", format="json") == server.get(
        "/v1/models/repeat/scores", format="json"
    )

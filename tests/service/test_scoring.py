import csv
import io
from datetime import UTC, datetime

import polars as pl
import pytest

from buycast_models.simulation import audience_tgi, social_posts
from tests.servers import checked, problem, unique

SPRING = "2025-04-01T00:00:00Z"


def order(customer, day, **more):
    return {"customer_id": customer, "timestamp": f"{day}T12:00:00Z", "amount": 40, **more}


def as_json(frame):
    return frame.with_columns(pl.col("timestamp").dt.to_string("iso:strict")).to_dicts()


def probabilities(scores):
    return [score["probability"] for score in scores]


@pytest.fixture(scope="module")
def customers(shop):
    return [{"customer_id": name} for name in shop["customer_id"].unique().sort().head(60)]


@pytest.fixture(scope="module")
def own(server, shop):
    """A model on a dataset of the same name, which tests may add to."""
    name = unique("own")
    server.upload(name, shop.filter(pl.col("timestamp") <= datetime(2025, 4, 1, tzinfo=UTC)).reverse())
    server.train(name, task="purchase_intent", dataset=name)
    return name


def test_the_reply_follows_the_rows(server, repeat, shop, customers):
    rows = [*customers[:3], {"Customer_ID": "nobody"}, customers[0]]
    reply = checked(server.http.post("/v1/models/repeat/score", json={"rows": rows}))
    assert (reply["model"], reply["version"]) == ("repeat", 1)
    assert datetime.fromisoformat(reply["as_of"]) == shop["timestamp"].max()
    scores = reply["scores"]
    assert [score["customer_id"] for score in scores] == [str(*row.values()) for row in rows]
    assert [score["known"] for score in scores] == [True, True, True, False, True]
    assert scores[0] == scores[4]
    assert all(
        0 < s["probability"] < 1 and 0 <= s["percentile"] <= 100 and s["label"] in (True, False)
        for s in scores
    )


def test_inline_events_score_as_stored_ones_do_and_are_not_kept(server, repeat, shop, customers):
    history = as_json(shop.filter(customer_id=customers[0]["customer_id"]))
    stored = server.score("repeat", customers[:1])[0]
    twin = server.score("repeat", events=[event | {"customer_id": "twin"} for event in history])
    assert twin == [stored | {"customer_id": "twin"}]
    assert server.score("repeat", customers[:1], events=history) == [stored]
    assert server.score("repeat", [{"customer_id": "twin"}])[0]["known"] is False


def test_a_lapsed_buyer_scores_below_a_new_one(server, repeat):
    lapsed, new = server.score("repeat", events=[order("lapsed", "2023-07-01"), order("new", "2025-06-23")])
    assert lapsed["probability"] < new["probability"]


def test_a_past_score_outlives_later_events_and_late_ones_count_at_once(server, own, shop, customers):
    before = server.score(own, customers, as_of=SPRING)
    server.upload(own, shop)
    assert server.score(own, customers, as_of=SPRING) == before
    assert server.score(own, [row | {"as_of": "2025-04-01T02:00:00+02:00"} for row in customers]) == before
    late = [order(customers[0]["customer_id"], "2025-03-30")]
    expected = server.score(own, customers[:1], events=late, as_of=SPRING)
    server.send_events(own, late)
    assert server.score(own, customers[:1], as_of=SPRING) == expected != before[:1]


def test_one_call_stores_and_scores(server, own):
    request = {"events": [order("walk-in", "2025-03-30"), {"customer_id": "walk-in"}], "store": True}
    reply = checked(server.http.post(f"/v1/models/{own}/score", json=request))
    assert (reply["stored"]["rows_stored"], reply["stored"]["rejected"][0]["position"]) == (1, 1)
    assert server.score(own, [{"customer_id": "walk-in"}]) == reply["scores"]
    with server.client(server.new_key("score")["key"]) as scorer:
        assert "ingest" in problem(scorer.post(f"/v1/models/{own}/score", json=request), 403)


def test_a_visitors_events_join_the_customer_from_the_link_on(server, own):
    browsing = [order(None, f"2025-03-0{day}", anonymous_id="cookie", event="cart") for day in (1, 2, 3)]
    server.send_events(own, [*browsing, order("ada", "2025-02-01")])
    early, late = ({"customer_id": "ada", "as_of": f"2025-03-0{day}T00:00:00Z"} for day in (4, 6))
    apart = probabilities(server.score(own, [early, late]))
    joined = server.score(
        own, [late], events=[event | {"customer_id": "ada", "anonymous_id": None} for event in browsing]
    )
    link = {"anonymous_id": "cookie", "customer_id": "ada", "timestamp": "2025-03-05T00:00:00Z"}
    checked(server.http.post(f"/v1/datasets/{own}/links", json={"links": [link]}))
    after = probabilities(server.score(own, [early, late, late | {"customer_id": "cookie"}]))
    assert after == [apart[0], *probabilities(joined) * 2]
    assert after[1] != apart[1]
    for row, people in ((early, {"ada", "cookie"}), (late, {"ada"})):
        exported = {
            r["customer_id"]: r
            for r in server.get(f"/v1/models/{own}/scores", format="json", as_of=row["as_of"])
        }
        assert exported.keys() & {"ada", "cookie"} == people
        assert exported["ada"]["probability"] == pytest.approx(server.score(own, [row])[0]["probability"])
    assert checked(server.http.delete(f"/v1/datasets/{own}/customers/ada")) == {"rows_deleted": 4}
    assert server.score(own, [{"customer_id": "cookie"}])[0]["known"] is False


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ('{"rows": [{"customer_id": NaN}]}', "NaN"),
        ('{"rows": [{"customer_id": 1e999}]}', "infinity"),
        ('{"rows": [{"customer_id": "1"}, {"id": "2"}]}', "rows[1]: customer_id is missing"),
        ('{"rows": [{"customer_id": "1"}], "as_of": "Tuesday"}', "as_of is 'Tuesday'"),
        ('{"events": [{"customer_id": "1", "timestamp": "2099-01-01"}]}', "events[0]"),
        ('{"rows": [1]}', "rows[0]"),
        ('{"row": []}', "row:"),
        ("{}", "give rows"),
        ("[" * 5000, "JSON"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_requests_name_their_fault(server, repeat, body, named):
    assert named in problem(server.http.post("/v1/models/repeat/score", content=body), 422)


def test_the_export_ranks_everyone_as_scoring_does(server, repeat, shop):
    path = "/v1/models/repeat/scores"
    everyone = pl.read_csv(server.http.get(path).content, schema_overrides={"customer_id": pl.String})
    assert set(everyone["customer_id"]) >= set(shop.filter(event="purchase")["customer_id"].cast(pl.String))
    assert everyone["probability"].is_sorted(descending=True)
    scored = server.score("repeat", everyone.select("customer_id").to_dicts(), reasons=2)
    assert probabilities(scored) == pytest.approx(everyone["probability"].to_list())
    top = pl.read_parquet(server.http.get(path, params={"format": "parquet", "top": 5, "reasons": 2}).content)
    assert top["customer_id"].equals(everyone["customer_id"].head(5))
    assert top["reason_2"].to_list() == ["{text} ({direction})".format(**s["reasons"][1]) for s in scored[:5]]
    assert len(server.get(path, format="json", min_probability=0.5)) == (everyone["probability"] >= 0.5).sum()
    assert len(server.get(path, format="json", top_share=0.1)) == -(-everyone.height // 10)


def test_exported_text_stays_text_in_a_spreadsheet(server, own):
    ids = ["=1+1", "@SUM(A1)", "-2+3", "+4915112345", 'say "hi", twice']
    server.send_events(own, [order(name, "2025-03-30") for name in ids])
    cells = {row[0] for row in csv.reader(io.StringIO(server.http.get(f"/v1/models/{own}/scores").text))}
    assert {"'=1+1", "'@SUM(A1)", "'-2+3", *ids[3:]} <= cells


def test_a_pair_model_ranks_counterparts_for_a_customer_alone(server, repeat, customers):
    name = unique("pairs")
    server.train(name, task="purchase_intent", dataset="shop", per="brand", horizon_days=30)
    (alone,) = server.score(name, customers[:1], suggestions=3)
    assert len(alone["suggestions"]) == 3
    assert alone["brand"] == alone["suggestions"][0]["brand"]
    pairs = server.score(name, [customers[0] | {"brand": likely["brand"]} for likely in alone["suggestions"]])
    assert probabilities(pairs) == pytest.approx(sorted(probabilities(alone["suggestions"]), reverse=True))
    (best,) = server.get(f"/v1/models/{name}/scores", format="json", top=1, reasons=1)
    assert server.score(name, [best])[0]["probability"] == pytest.approx(best["probability"])


def test_the_next_action_comes_with_a_stage_and_items(server, repeat, shop):
    name, item = unique("next"), shop["item_id"].mode().sort()[0]
    checked(
        server.http.post(f"/v1/datasets/{name}/items", json={"items": [{"item_id": item, "comments": 12}]})
    )
    server.upload(name, shop.head(3000))
    server.train(name, task="next_action", dataset=name)
    view = {"customer_id": "v", "timestamp": "2025-07-01T10:00:00Z", "event": "view", "item_id": item}
    (score,) = server.score(name, events=[view], suggestions=3, reasons=1)
    assert sum(score["probabilities"].values()) == pytest.approx(1)
    assert score["label"] in score["probabilities"]
    assert score["stage"]
    assert {likely["item_id"] for likely in score["suggestions"]} <= set(shop["item_id"].cast(pl.String))
    ranked = server.get(f"/v1/models/{name}/scores", format="json", rank_by="cart", top=5)
    assert probabilities(ranked) == sorted((row["probability_cart"] for row in ranked), reverse=True)


def test_a_table_model_scores_rows_and_exports_its_table(server):
    name, table = unique("tgi"), audience_tgi(200)
    server.upload(name, table)
    version = server.train(name, task="purchasing_power", dataset=name, target="purchasing_power")
    scores = server.score(name, table.drop("purchasing_power").to_dicts())
    best = max(scores, key=lambda score: score["probability"])
    (exported,) = server.get(f"/v1/models/{name}/scores", format="json", top=1, reasons=1)
    assert (exported["audience_id"], exported["probability"]) == (
        best["audience_id"],
        pytest.approx(best["probability"]),
    )
    assert exported["reason_1"]
    left_out, *_ = row = version["example"]
    reply = server.http.post(
        f"/v1/models/{name}/score", json={"rows": [{k: v for k, v in row.items() if k != left_out}]}
    )
    assert left_out in problem(reply, 422)


def test_posts_export_with_each_customers_shares(server):
    name = unique("posts")
    domain = pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit("@x")).otherwise(pl.lit("@X"))
    server.upload(name, social_posts(300).with_columns(pl.col("customer_id") + domain))
    server.train(name, task="social_behavior", dataset=name, target="behavior", text_column="text")
    exported = pl.DataFrame(server.get(f"/v1/models/{name}/scores", format="json"))
    assert server.score(name, exported.select("text").head(1).to_dicts())[0]["label"] == exported["label"][0]
    by_customer = exported.group_by(pl.col("customer_id").str.to_lowercase()).agg(
        pl.first("share_asks"), asks=(pl.col("label") == "asks").mean()
    )
    assert by_customer["share_asks"].to_list() == pytest.approx(by_customer["asks"].to_list())
    assert by_customer["asks"].n_unique() > 2


def test_a_long_request_gives_each_row_its_own_answer(server, repeat, customers):
    rows, events = [*customers, {"customer_id": "new"}], [order("new", "2025-03-01")]
    once = server.score("repeat", rows, events=events, reasons=1)

    assert once[-1]["known"]
    assert server.score("repeat", rows * 10, events=events, reasons=1) == once * 10

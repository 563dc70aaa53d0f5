import re

import numpy as np
import polars as pl
import pytest

from buycast_models import artifact
from buycast_models.events.log import EventLog
from buycast_models.ids import code_of
from tests.event_logs import event, log_of, moment, shop, shop_model, subjects_of, until

JOBS = [
    {"task": "repeat_purchase", "horizon_days": 60},
    {"task": "purchase_intent"},
    {"task": "purchasing_power", "horizon_days": 60},
    {"task": "repeat_purchase", "horizon_days": 60, "per": "brand"},
    {"task": "purchase_intent", "per": "category"},
]
each_job = pytest.mark.parametrize("job", JOBS, ids=lambda job: f"{job['task']}-{job.get('per')}")


def everyone(model, frame, day=-60):
    return model.everyone(EventLog.from_frame(frame).partitions[0](), moment(day))


@each_job
def test_a_past_score_survives_storage_and_later_events(job):
    model = shop_model(**job).model
    data, _ = artifact.dump(model)
    loaded, subjects = artifact.load(data, {}.get), everyone(model, until(shop(), -60))
    before, after = model.score(subjects), loaded.score(everyone(loaded, shop()))
    assert loaded.per == job.get("per")
    for field in ("probability", "label", "percentile"):
        np.testing.assert_array_equal(before[field], after[field])
    assert not any(code.tobytes() in data for code in subjects.histories.customers[:50])


@each_job
def test_reasons_are_in_words_and_add_up(job):
    model = shop_model(**job).model
    subjects = everyone(model, shop()).take(slice(10))
    reasons = model.score(subjects, reasons=50)["reasons"]
    typical = model.head.predictor.margin(model.head.reference.typical[None])
    assert [sum(each["effect"] for each in row) for row in reasons] == pytest.approx(
        model.margin(subjects) - typical, abs=1e-6
    )
    assert not any(re.search(r"\bnan\b|_", each["text"]) for row in reasons for each in row)


@each_job
def test_strange_histories_get_a_probability(job):
    model = shop_model(**job).model
    log = log_of(
        [
            event("new", 1, brand="x", category="x"),
            event("owed", -9, amount=5.0, brand="x", category="x"),
            event("owed", -8, "refund", amount=1e300, brand="x", category="x"),
            event("browser", -1, "view"),
        ]
    )
    subjects = subjects_of(log, ["new", "owed", "browser"], counterparts=model.per and ["x"] * 3)
    scores = model.score(subjects, reasons=3)
    assert ((scores["probability"] > 0) & (scores["probability"] < 1)).all()
    alone = [model.score(subjects.take([row]))["probability"][0] for row in range(3)]
    assert scores["probability"].tolist() == alone


def test_a_lapsed_buyer_scores_below_a_new_one_and_is_told_why():
    log = log_of([event("lapsed", -730, amount=40.0), event("recent", -7, amount=40.0)])
    scores = shop_model(**JOBS[0]).model.score(subjects_of(log, ["lapsed", "recent"]), reasons=20)
    assert scores["probability"][0] < scores["probability"][1]
    assert "last order 730 days ago" in [each["text"] for each in scores["reasons"][0]]


def test_everyone_is_the_buyers_for_repeat_purchase_and_all_seen_for_intent():
    past = until(shop(), -60)
    buyers = past.filter(pl.col("event") == "purchase")
    expected = [
        buyers["customer_id"].n_unique(),
        past["customer_id"].n_unique(),
        past["customer_id"].n_unique(),
        buyers.n_unique(["customer_id", "brand"]),
        past.n_unique(["customer_id", "category"]),
    ]
    assert [len(everyone(shop_model(**job).model, shop())) for job in JOBS] == expected


def test_suggestions_rank_own_and_popular_counterparts_by_their_scores():
    model, category = shop_model(**JOBS[4]).model, shop()["category"][0]
    history = [event("c", -day, kind, category=category) for day in (1, 2, 9) for kind in ("view", "cart")]
    log = log_of([*history, event("new", 1)])
    own, unknown = model.suggest(subjects_of(log, ["c", "new"]), 3)
    assert own[0] == (
        code_of(category),
        model.score(subjects_of(log, ["c"], 0, [category]))["probability"][0],
    )
    assert own[0][1] > own[1][1] >= own[2][1]
    assert len(unknown) == 3


def test_drift_shows_when_customers_fall_silent():
    model = shop_model(**JOBS[0]).model
    now, silent = (model.drift(everyone(model, until(shop(), -60), day)) for day in (-60, 100))
    assert now["scores"] < 0.05 < 0.25 < silent["features"]["last order"]


def test_an_empty_history_scores_below_a_first_order_of_today():
    log = log_of([event("unknown", 1), event("first", 0, amount=60.0)])
    scores = shop_model(**JOBS[0]).model.score(subjects_of(log, ["unknown", "first"]), reasons=3)
    assert scores["probability"][0] < scores["probability"][1]
    assert [each["feature"] for each in scores["reasons"][0]] == ["history"]

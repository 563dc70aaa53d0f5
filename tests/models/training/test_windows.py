import json
from dataclasses import asdict, replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from buycast_models import artifact
from buycast_models.errors import DataError
from buycast_models.events.histories import Histories
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.ids import code_of
from buycast_models.tasks.spec import Costs
from buycast_models.training.windows import example_sets, survey, trainer
from buycast_models.training.windows.outcomes import Outcomes, Question, Window, top_bar
from buycast_models.training.windows.plan import make_plan
from buycast_models.training.windows.timeline import Timeline
from tests.event_logs import (
    ORIGIN,
    event,
    log_of,
    moment,
    prepared,
    shop,
    shop_model,
    subjects_of,
    train,
    until,
)
from tests.real_data import real_file

REPEAT = {"task": "repeat_purchase", "horizon_days": 60}
POWER = {"task": "purchasing_power", "horizon_days": 60}
PAIRS = {"task": "purchase_intent", "per": "category"}


def forecast_and_truth(model, frame, day, horizon_days):
    """Probabilities at `day`, and who then bought, worked out apart from the trainer's labels."""
    subjects = model.everyone(EventLog.from_frame(frame).partitions[0](), moment(day))
    window = until(frame, day + horizon_days).filter(pl.col("timestamp") > ORIGIN + timedelta(days=day))
    buyers = [code_of(name) for name in window.filter(pl.col("event") == "purchase")["customer_id"]]
    return model.score(subjects)["probability"], np.isin(subjects.histories.customers[subjects.who], buyers)


def judged(model, job, day, frame=None):
    log = EventLog.from_frame(shop() if frame is None else frame)
    return trainer.judge(model, prepared(log, **job), log, moment(day))


def test_the_future_is_ranked_and_calibrated_and_judge_measures_it():
    trained = shop_model(**REPEAT)
    probability, bought = forecast_and_truth(trained.model, shop(), -60.1, 60)
    assert roc_auc_score(bought, probability) > 0.7
    assert probability.mean() == pytest.approx(bought.mean(), rel=0.25)
    assert judged(trained.model, REPEAT, -60.1)["roc_auc"] == pytest.approx(
        roc_auc_score(bought, probability)
    )
    assert judged(trained.model, REPEAT, -59) is None


@pytest.mark.parametrize("job", [REPEAT, POWER, PAIRS], ids=lambda job: job["task"])
def test_the_report_is_json_and_judge_finds_the_same_test_rows(job):
    trained = shop_model(**job)
    json.dumps(asdict(replace(trained, model=None)), allow_nan=False)
    assert trained.metrics["roc_auc"] > trained.baseline["roc_auc"]
    log = EventLog.from_frame(until(shop(), -60))
    again = trainer.judge(trained.model, prepared(log, **job), log, trained.validation["as_of"])
    assert (again["rows"], again["positives"]) == (trained.metrics["rows"], trained.metrics["positives"])


@pytest.mark.parametrize("job", [POWER, PAIRS], ids=lambda job: job["task"])
def test_row_order_and_partitions_do_not_change_a_sampled_model(job, monkeypatch):
    monkeypatch.setattr(survey, "_EVENTS_SURVEYED", 15_000)
    monkeypatch.setattr(example_sets, "_NEGATIVES", 1500)
    frame = shop().filter(pl.col("customer_id").map_elements(code_of, pl.Int64) // 2**61 != 1)  # leaves a gap
    one, many = (
        train(frame, **job),
        train(frame.sample(fraction=1, shuffle=True, seed=0), partitions=4, **job),
    )
    assert artifact.dump(one.model) == artifact.dump(many.model)
    assert one.metrics == many.metrics


def test_sampled_negatives_leave_probabilities_at_the_real_rate(monkeypatch):
    monkeypatch.setattr(example_sets, "_NEGATIVES", 2000)
    metrics = judged(train(until(shop(), -60), **PAIRS).model, PAIRS, -60)
    assert metrics["mean_probability"] == pytest.approx(metrics["base_rate"], rel=0.35)


def test_labels_of_the_test_window_do_not_reach_its_forecast():
    frame, trained = until(shop(), -60), shop_model(**REPEAT)
    late = pl.col("timestamp").dt.epoch("us") > trained.validation["as_of"]
    names = frame["customer_id"].unique().sort()
    swapped = (
        pl.when(late).then(pl.col("customer_id").replace(names, names.reverse())).otherwise("customer_id")
    )
    metrics = train(frame.with_columns(customer_id=swapped), **REPEAT).metrics
    assert metrics["mean_probability"] == pytest.approx(trained.metrics["mean_probability"], rel=0.01)
    assert metrics["roc_auc"] < 0.6


@pytest.mark.parametrize("horizon_days", [0.5, 7, 45, 100, 400])
def test_no_window_is_learnt_from_and_measured_on(horizon_days):
    log = EventLog.from_frame(shop())
    plan = make_plan(log, Timeline.of(log), Question(None, False, None), int(horizon_days * DAY))
    roles = plan.training, plan.validation, plan.test
    for earlier, later in pairwise(roles):
        assert max(c.window.end for c in earlier) <= min(c.window.cutoff for c in later)
    assert plan.everything[0].window.end == log.summary.last_time
    assert (plan.length == horizon_days * DAY) == (horizon_days < 400)


def test_labels_at_the_edges():
    log = log_of(
        [
            *(event(name, -5, amount=1.0) for name in ("at_cutoff", "at_end", "after", "refund", "twice")),
            event("at_cutoff", 0, amount=1.0),
            event("at_end", 10, amount=2.0),
            event("after", 10.001, amount=4.0),
            event("refund", 3, "refund", amount=8.0),
            *[event("twice", 3, amount=16.0)] * 2,
            event("newcomer", 3, amount=64.0),
        ]
    )
    bought, spent = (
        Outcomes.of(log.partitions[0](), Question(None, False, share), Window(moment(0), 10 * DAY)).result
        for share in (None, 0.2)
    )
    assert sorted(zip(spent, bought, strict=True)) == [(-8, 0), (0, 0), (0, 0), (2, 1), (32, 1)]


def test_equal_spends_still_leave_a_top():
    assert top_bar(np.full(30, 9.99), customers=100, top_share=0.2) == 0


def test_a_short_history_still_forecasts_the_asked_horizon():
    trained = train(until(shop(), -200), "repeat_purchase", horizon_days=200)
    assert trained.validation["horizon_days"] == 41
    assert "extrapolated" in trained.warnings[0]
    probability, bought = forecast_and_truth(trained.model, shop(), -200, 200)
    assert probability.mean() == pytest.approx(bought.mean(), rel=0.2)
    assert probability.mean() > 1.3 * trained.metrics["base_rate"]


def test_power_reports_the_tgi_of_each_class_and_forecasts_its_share():
    trained = shop_model(**POWER)
    assert {row["category"] for row in trained.details["tgi_profile"]} == set(shop()["category"])
    assert max(row["positive"] - row["negative"] for row in trained.details["tgi_profile"]) > 20
    assert forecast_and_truth(trained.model, shop(), -60, 60)[0].mean() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("task", ["repeat_purchase", "purchase_intent", "purchasing_power"])
def test_a_shop_with_a_few_hundred_orders_trains(task):
    orders = shop(160).filter(pl.col("event") == "purchase")
    assert orders["order_id"].n_unique() < 400
    assert train(orders, task).metrics["roc_auc"] > 0.5


def test_a_shop_without_repeat_buyers_is_told_the_counts():
    orders = pl.DataFrame([event(f"c{day}", -day) for day in range(300)])
    with pytest.raises(DataError, match=r"hold 0, 0, 0 positive examples .* needs 5"):
        train(orders, "repeat_purchase")


def test_stray_events_far_from_the_rest_move_no_window():
    frame = until(shop(), -60)
    strays = pl.DataFrame([event("early", -9000, "view"), event("late", 700, "view")])
    trained = train(pl.concat([frame, strays], how="diagonal"), **REPEAT)
    assert trained.validation == shop_model(**REPEAT).validation
    assert "hardly any events" in trained.warnings[0]


def test_costs_set_the_threshold():
    trained = train(shop(160), **REPEAT, costs=Costs(false_positive=1, false_negative=9))
    assert trained.model.head.decision.threshold == pytest.approx(0.1)


def test_each_cutoff_sees_customers_as_they_were_known_then():
    class Linked(Histories):
        def seen_from(self, when):
            return self.where(np.repeat(self.customers % 2 == 0, np.diff(self.offsets)))

    log = EventLog.from_frame(shop())
    histories = log.partitions[0]()
    linked, plain = (
        trainer.train(prepared(log, **REPEAT), replace(log, partitions=[lambda part=part: part]))
        for part in (Linked(**vars(histories)), Linked(**vars(histories)).seen_from(0))
    )
    assert linked.metrics["rows"] == plain.metrics["rows"]
    assert (linked.model.features.population.bg_nbd == plain.model.features.population.bg_nbd).all()


def test_cdnow_beats_recency_and_a_lapsed_buyer_scores_low():
    raw = pl.read_csv(
        real_file("cdnow.csv.gz"), schema_overrides={"customer_id": pl.String, "date": pl.String}
    )
    orders = raw.select(
        "customer_id", timestamp=pl.col("date").str.to_datetime("%Y%m%d"), amount="dollar_value"
    )
    trained = train(orders, "repeat_purchase")
    assert trained.metrics["roc_auc"] > trained.baseline["roc_auc_interval"][1]
    log = log_of([event("lapsed", -730, amount=30.0), event("recent", -7, amount=30.0)])
    lapsed, recent = trained.model.margin(subjects_of(log, ["lapsed", "recent"]))
    assert lapsed < recent


def test_a_replenishment_cycle_is_learnt():
    gaps = np.random.default_rng(0).integers(25, 45, 400).tolist()
    orders = [event(f"c{c}", day) for c, gap in enumerate(gaps) for day in range(-300 - c % gap, 0, gap)]
    assert train(pl.DataFrame(orders), "repeat_purchase", horizon_days=7).metrics["roc_auc"] > 0.95


def test_a_named_method_trains_on_the_same_examples():
    options = {"population": 4, "iterations": 1, "folds": 2}
    trained = train(shop(160), **POWER, algorithm="cs_svm", options=options)
    assert [row["name"] for row in trained.leaderboard] == ["cs_svm"]
    assert trained.metrics["roc_auc"] > 0.6

import json
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast_models import artifact
from buycast_models.errors import DataError
from buycast_models.evaluation.examples import Examples
from buycast_models.events.frames import encode_frame
from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.linked import Link, link_histories
from buycast_models.events.log import EventLog
from buycast_models.events.records import KIND_NAMES, SECOND
from buycast_models.features.next_action import columns
from buycast_models.features.next_action.actions import ACTIONS, LEAVE, VISIT_GAP
from buycast_models.features.next_action.words import describe
from buycast_models.ids import code_of
from buycast_models.predictors.base import softmax
from buycast_models.tasks.next_action import TASK
from buycast_models.tasks.spec import Spec
from buycast_models.training.next_action import sample as next_action_sample
from buycast_models.training.next_action.candidates import auto_candidates
from buycast_models.training.next_action.crowd import crowd_tables
from buycast_models.training.next_action.sample import sample_visitors
from buycast_models.training.next_action.steps import Steps
from buycast_models.training.next_action.trainer import judge, train
from buycast_models.training.next_action.waits import fit_waiting
from tests.clickstreams import at, clicks, funnel, histories_of, visitor
from tests.real_data import real_file

EVENTS = funnel()
AUTO = Spec(task="next_action")


def fit(frame, partitions=1, **settings):
    log = EventLog.from_frame(frame, partitions)
    return train(TASK.prepare(Spec(task="next_action", **settings), log.summary), log)


@pytest.fixture(scope="module")
def trained():
    return fit(EVENTS)


@pytest.fixture(scope="module")
def model(trained):
    data, assets = artifact.dump(trained.model)
    return artifact.load(data, assets.get)


def test_auto_beats_both_baselines_on_later_events(trained):
    (markov,) = trained.details["other_baselines"]
    assert trained.metrics["log_loss_interval"][1] < markov["log_loss"] < trained.baseline["log_loss"]
    assert trained.metrics["rows"] == markov["rows"] == trained.baseline["rows"]
    assert trained.metrics["recall"]["cart"] > 0.9
    assert trained.metrics["recall"]["favorite"] is None
    assert (
        trained.metrics["next_item"]["hit_rate_at_1"] > 0.9 > trained.baseline["next_item"]["hit_rate_at_10"]
    )
    report = {name: value for name, value in vars(trained).items() if name != "model"}
    assert json.loads(json.dumps(report, allow_nan=False)) == report


def test_the_test_window_has_no_effect_on_the_choice_of_candidates(trained):
    late = pl.col("timestamp").dt.epoch("us") > trained.validation["as_of"] + VISIT_GAP
    changed = fit(EVENTS.with_columns(event=pl.when(late).then(pl.lit("favorite")).otherwise("event")))
    assert changed.leaderboard == trained.leaderboard
    assert changed.metrics["recall"]["favorite"] == 0
    assert changed.model.score(visitor([(0, "favorite", "i1")], 0))["label"] == ["favorite"]


def test_row_order_and_partitions_do_not_matter():
    few = funnel(25)
    one, many = fit(few), fit(few.sample(fraction=1, shuffle=True, seed=0), partitions=40)
    assert artifact.dump(one.model) == artifact.dump(many.model)
    assert one.metrics == many.metrics


def test_the_artifact_holds_no_customer(trained):
    data, _ = artifact.dump(trained.model)
    assert np.int64(code_of("i3")).tobytes() in data
    assert not any(code.tobytes() in data for code in histories_of(EVENTS).customers)


def test_a_visit_through_the_funnel(model):
    rows = [
        (0, "view", "i1"),
        (20, "view", "i1"),
        (40, "cart", "i1"),
        (60, "purchase", "i1"),
        (80, "view", "i2"),
    ]
    scores = model.score(visitor(rows, 0, 20, 40, 60, 80), reasons=2)
    assert scores["label"][:4] == ["move", "cart", "purchase", "leave"]
    assert scores["stage"] == ["attention", "interest", "desire", "action", "attention"]
    assert all(tuple(p) == ACTIONS and 0 < p["favorite"] < 0.005 for p in scores["probabilities"][:4])
    assert "the last event was an addition to the cart" in [reason["text"] for reason in scores["reasons"][2]]


def test_silence_makes_leaving_likelier(model):
    scores = model.score(visitor([(0, "cart", "i1")], 0, 30, 120, 1800, 1801, 10**9), reasons=1)
    leaving = [p["leave"] for p in scores["probabilities"]]
    assert leaving[0] < leaving[1] < leaving[2] < 0.95 < min(leaving[3:])
    assert scores["stage"] == ["desire"] * 4 + ["attention"] * 2
    assert scores["reasons"][3][0]["text"] == "no event for 30 minutes"


@pytest.mark.parametrize("waited", [20, 90, 3600])
def test_a_calibrated_forecast_stays_calibrated_after_a_wait(model, waited):
    log = EventLog.from_frame(EVENTS)
    steps = Steps.of(sample_visitors(log), log.summary.last_time)
    chain, _ = auto_candidates(0)[-1].fit(
        Examples(steps.features(model.features), steps.y, np.ones(len(steps)))
    )
    predictor = fit_waiting(chain, steps, log.summary.last_time)
    histories = steps.histories  # the same events, so that sampling noise plays no part
    time = histories.events["time"]
    wait = np.append(np.where(np.diff(histories.owners) == 0, np.diff(time), np.inf), np.inf)
    silent = wait > waited * SECOND
    x = model.features.of(Subjects(histories, histories.owners[silent], time[silent] + waited * SECOND))
    left = wait[silent] > waited * SECOND + VISIT_GAP
    assert softmax(predictor.margin(x))[:, LEAVE].mean() == pytest.approx(left.mean(), abs=0.015)


def test_a_visitor_without_events_is_scored_as_new(model):
    nobody = Subjects(Histories.from_bytes([1], [b""]), np.array([0]), np.array([at(0)]))
    scores = model.score(nobody, reasons=3)
    assert scores == model.score(visitor([(5, "cart", "i1")], 0), reasons=3)
    assert (scores["label"], scores["stage"], scores["reasons"]) == (["move"], ["attention"], [[]])
    assert len(model.suggest(nobody, 5)[0]) == 5


def test_no_visitors_get_no_scores(model):
    nobody = model.everyone(histories_of(EVENTS), at(-1))
    assert model.score(nobody, reasons=1) == {"label": [], "probabilities": [], "stage": [], "reasons": []}


def test_suggestions_follow_the_links_and_skip_the_current_item(model):
    (suggested,) = model.suggest(visitor([(0, "view", "i8"), (9, "view", "i7")], 9), 200)
    codes, chances = zip(*suggested, strict=True)
    assert codes[0] == code_of("i8")
    assert sorted(codes) == sorted(code_of(f"i{n}") for n in range(30) if n != 7)
    assert list(chances) == sorted(chances, reverse=True)
    assert 0.9 < chances[0] < sum(chances) <= 1 + 1e-9


ROW = st.tuples(
    st.integers(0, 9000), st.sampled_from([*KIND_NAMES, "search"]), st.sampled_from(["i1", "i2", "x", ""])
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(ROW, min_size=1, max_size=12), st.integers(0, 5000), st.lists(ROW, max_size=5))
def test_any_history_scores_and_later_events_have_no_effect(model, rows, idle, later):
    now = max(second for second, _, _ in rows) + idle
    alone = visitor(rows, now)
    followed = visitor([(now + 1 + second, *rest) for second, *rest in later] + rows[::-1], now)
    scores = model.score(alone, reasons=3)
    assert scores == model.score(followed, reasons=3)
    assert model.suggest(alone, 5) == model.suggest(followed, 5)
    assert sum(scores["probabilities"][0].values()) == pytest.approx(1)
    (row,) = model.features.of(alone)
    assert not any("nan" in describe(row, group) for group in columns.GROUPS)


def test_everyone_and_drift(model):
    same = histories_of(funnel(seed=1))
    hasty = Histories(same.customers, same.offsets, same.events.copy())
    hasty.events["time"] = at(0) + (hasty.events["time"] - at(0)) // 10
    assert len(model.everyone(same, at(-1))) == 0
    assert len(model.everyone(same, at(10**6))) == 150
    calm, shifted = (model.drift(model.everyone(h, at(10**6)))["features"] for h in (same, hasty))
    assert calm["time between the last events"] < 0.15 < 1 < shifted["time between the last events"]
    assert calm["time since the last event"] == 0


def test_judge_uses_the_rows_of_the_test_and_waits_for_outcomes(trained):
    log = EventLog.from_frame(EVENTS)
    again = judge(trained.model, AUTO, log, trained.validation["as_of"])
    assert [c["rows"] for c in again["per_class"].values()] == [
        c["rows"] for c in trained.metrics["per_class"].values()
    ]
    assert again["log_loss"] < trained.baseline["log_loss"]
    assert judge(trained.model, AUTO, log, log.summary.last_time - VISIT_GAP) is None


@pytest.mark.parametrize("recogniser", ["network", "pheromone_network", "simulation"])
def test_each_recogniser_learns_which_items_hold_visitors(recogniser):
    """Simulated: visitors keep viewing the cheap item, and go from the dear one to the cheap one."""
    visits = [["cheap"] * 4, ["dear", "cheap", "cheap"]]
    frame = clicks(
        [(f"v{n}", 600 * n + t, "view", i) for n in range(200) for t, i in enumerate(visits[n % 2])]
    )
    frame = frame.with_columns(price=pl.col("item_id").replace_strict({"cheap": 1.0, "dear": 9.0}))
    trained = fit(frame, algorithm="ant_colony", options={"recogniser": recogniser, "rho": 0.2})
    assert trained.metrics["log_loss"] < trained.baseline["log_loss"] - 0.2
    data, assets = artifact.dump(trained.model)
    model = artifact.load(data, assets.get)
    assert [model.score(visitor([(0, "view", i)], 0))["label"] for i in ("cheap", "dear")] == [
        ["view"],
        ["move"],
    ]


def test_a_log_with_two_classes():
    trained = fit(clicks([(f"v{n}", 900 * n + t, "view", f"i{t}") for n in range(70) for t in range(3)]))
    scores = trained.model.score(visitor([(t, "view", f"i{t}") for t in range(3)], 1, 2))
    assert scores["label"] == ["move", "leave"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(f"v{n}", 100 * n, "purchase", "a") for n in range(200)], "always 'leave'"),
        ([("v", 10 * n, "view", "a") for n in range(200)], "found 20 events whose next action is known"),
        ([(f"v{n}", 4000 * (n % 3), "view", "a") for n in range(300)], "share their time"),
    ],
)
def test_a_log_with_nothing_to_learn_is_refused(rows, message):
    with pytest.raises(DataError, match=message):
        fit(clicks(rows))


def test_a_second_action_that_the_sample_misses_is_refused(monkeypatch):
    monkeypatch.setattr("buycast_models.training.next_action.windows.MOST_STEPS_A_WINDOW", 5)
    rows = [(f"v{n}", 100 * n, "purchase", "a") for n in range(700)] + [("v3", 301, "view", "b")]
    with pytest.raises(DataError, match="always 'leave'"):
        fit(clicks(rows))


def test_a_large_log_is_sampled_alike_however_it_is_split(monkeypatch):
    monkeypatch.setattr(next_action_sample, "MOST_EVENTS", 400)
    monkeypatch.setattr(next_action_sample, "MOST_EVENTS_EACH", 10)
    split = EventLog.from_frame(EVENTS, 9)
    unread = replace(split, partitions=[*split.partitions[:6], partial(pytest.fail, "read too far")])
    one, many = sample_visitors(EventLog.from_frame(EVENTS)), sample_visitors(unread)
    assert 390 < len(one.events) <= 400
    assert np.diff(one.offsets).max() == 10
    assert one.events.tobytes() == many.events.tobytes()


def test_the_crowd_is_known_only_once_its_outcomes_are():
    log = EventLog.from_frame(
        clicks([(f"v{n}", 0, "view", "a") for n in range(9)] + [("w", 9000, "view", "b")])
    )
    steps = Steps.of(sample_visitors(log), log.summary.last_time)
    (early, _), (codes, lifts) = crowd_tables(steps, np.full((columns.KINDS, 6), 1 / 6), [at(1799), at(1800)])
    assert (early[0].tolist(), codes[0].tolist()) == ([], [code_of("a")])
    assert lifts[0][0].argmax() == LEAVE


def test_a_link_brings_no_history_to_the_steps_before_it(model):
    own, anonymous = (
        [(0, "purchase", "i1"), (70, "view", "i9"), (200, "cart", "i3")],
        [(50, "view", "i2"), (90, "view", "i3")],
    )
    recorded = {
        n: encode_frame(clicks([("v", *row) for row in rows])).events.tobytes()
        for n, rows in ((1, own), (2, anonymous))
    }
    log = replace(
        EventLog.from_frame(EVENTS), partitions=[partial(link_histories, recorded, [Link(2, 1, at(100))])]
    )
    steps = Steps.of(sample_visitors(log), at(9000))
    seen = [(own, 0), (anonymous, 50), (own, 70), (anonymous, 90), (own + anonymous, 200)]
    np.testing.assert_array_equal(
        steps.features(model.features), [model.features.of(visitor(*each))[0] for each in seen]
    )
    assert [ACTIONS[y] for y in steps.y] == ["move", "move", "move", "cart", "leave"]


def test_rees46_with_repeated_views_in_under_three_hours():
    raw = pl.read_csv(real_file("rees46.csv.gz"), infer_schema=False).head(-1)
    names = {
        "user_id": "customer_id",
        "event_type": "event",
        "product_id": "item_id",
        "category_id": "category",
    }
    trained = fit(raw.rename(names).with_columns(timestamp=pl.col("event_time").str.to_datetime("%F %T UTC")))
    assert trained.metrics["log_loss"] < trained.details["other_baselines"][0]["log_loss"]
    assert trained.metrics["per_class"]["view"]["mean_probability"] > 0.15
    assert "last 30 minutes" in trained.warnings[0]

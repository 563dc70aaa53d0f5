import json

import numpy as np
import polars as pl
import pytest

from buycast_models import artifact
from buycast_models.errors import DataError
from buycast_models.simulation import audience_tgi
from buycast_models.training.tables import rows as table_rows
from buycast_models.training.tables.trainer import judge
from tests.real_data import real_file
from tests.tables import spec_for, train_on, trained_on_visits, visits

QUICK = {"task": "purchasing_power", "algorithm": "cs_svm", "options": {"population": 4, "iterations": 1}}


def test_the_report_holds_on_new_rows_and_beats_its_baseline():
    trained, later = trained_on_visits(), visits(5000, seed=1)
    judged = judge(trained.model, spec_for(later), later.cast(pl.String), None)
    low, high = trained.metrics["roc_auc_interval"]
    assert low < judged["roc_auc"] < high
    assert judged["mean_probability"] == pytest.approx(judged["base_rate"], abs=0.015)
    assert trained.baseline["name"] == "best single column: Pages"
    assert trained.metrics["roc_auc"] > trained.baseline["roc_auc"] + 0.02
    assert trained.details["importance"][0]["feature"] == "Pages"
    json.dumps([value for name, value in vars(trained).items() if name != "model"], allow_nan=False)


def test_judging_keeps_the_positive_value_and_waits_for_both_classes():
    model, later = trained_on_visits().model, visits(2000, seed=2)
    mostly_buyers = pl.concat([later.filter("bought"), later.filter(~pl.col("bought")).head(50)])
    assert judge(model, spec_for(later), mostly_buyers.cast(pl.String), None)["roc_auc"] > 0.7
    assert judge(model, spec_for(later), later.filter("bought").cast(pl.String), None) is None


def test_row_order_and_the_spelling_of_numbers_do_not_change_the_model():
    other = visits(3500).sample(fraction=1, shuffle=True, seed=1).cast({"Pages": pl.Float64})
    assert artifact.dump(train_on(other).model) == artifact.dump(trained_on_visits().model)


def test_noise_is_reported_as_noise():
    """Many columns and many categories are enough to fit any labels, so a leak would show."""
    random = np.random.default_rng(0)
    noise = {f"x{n}": random.random(400) for n in range(4)}
    noise |= {f"shop{n}_id": random.integers(150, size=400) for n in range(4)}
    trained = train_on(pl.DataFrame(noise | {"bought": random.random(400) < 0.3}))
    assert trained.validation == {"method": "nested five-fold cross-validation", "rows": 400}
    assert trained.metrics["roc_auc"] < 0.62  # chance, with a standard error of 0.045


def test_a_customers_other_rows_do_not_answer_for_them():
    random = np.random.default_rng(0)
    people = pl.DataFrame({f"x{n}": random.random(400) for n in range(3)})
    people = people.with_row_index("user_id").with_columns(bought=random.random(400) < 0.4)
    assert train_on(pl.concat([people] * 8)).metrics["roc_auc"] < 0.65


def test_no_part_of_a_version_names_a_customer():
    frame = visits(300).with_columns(
        contact=pl.format("c{}@example.com", pl.int_range(300) // 3),
        source=pl.Series(["search", "advert", "friend@example.com", "shopper-00007"] * 75),
    )
    trained = train_on(frame, **QUICK)
    everything = artifact.dump(trained.model)[0].decode("latin-1") + repr(vars(trained))
    assert "advert" in everything
    assert "shopper-" not in everything
    assert "example.com" not in everything


def test_warnings_name_a_leak_gaps_and_rows_without_a_label():
    frame = visits(300).with_columns(
        order_value=pl.when("bought").then(pl.int_range(300) * 1.5),
        joined=pl.date(2025, 1, 1 + pl.int_range(300) % 28),
        bought=pl.when(pl.int_range(300) >= 7).then("bought"),
    )
    warnings = train_on(frame, **QUICK).warnings
    assert [text for text in warnings if "gives the label away" in text] == warnings[:1]
    assert "'order_value'" in warnings[0]
    assert "7 rows have no label and were left out" in warnings
    assert any("dates count as categories in joined" in text for text in warnings)
    assert any("missing in discount" in text for text in warnings)
    assert "gives" not in " ".join(train_on(frame, ignore=["ORDER_VALUE"], **QUICK).warnings)


def test_three_positives_are_refused_with_counts_and_five_are_enough():
    frame = visits(100)
    with pytest.raises(DataError, match="3 positive rows among 100, and training needs 5"):
        train_on(frame.with_columns(bought=pl.int_range(100) < 3))
    trained = train_on(frame.with_columns(bought=pl.int_range(100) < 5))
    assert trained.metrics["mean_probability"] == pytest.approx(0.05, abs=0.025)
    assert "only 5 rows" in trained.warnings[-1]


def test_a_table_with_nothing_to_learn_from_is_refused():
    with pytest.raises(DataError, match=r"customer_id \(it identifies the customer\), shop \(it has one"):
        train_on(visits(100).select("customer_id", "bought", shop=pl.lit("main")))
    with pytest.raises(DataError, match="'bought' is empty in all 100 rows"):
        train_on(visits(100).with_columns(bought=None))


def test_a_sample_of_a_large_table_keeps_the_real_rate(monkeypatch):
    monkeypatch.setattr(table_rows, "_MOST_ROWS", 3200)
    frame = visits(20_000).filter(~pl.col("bought") | (pl.int_range(20_000) % 4 == 0))
    trained = train_on(frame)
    scores = trained.model.score(frame.to_dicts())
    assert scores["probability"].mean() == pytest.approx(frame["bought"].mean(), rel=0.1)
    assert np.median(scores["percentile"]) == pytest.approx(50, abs=4)
    assert f"sample of 3200 of the {frame.height} rows" in trained.warnings[-1]


def test_costs_set_the_threshold():
    trained = train_on(visits(200), costs={"false_positive": 1, "false_negative": 3}, **QUICK)
    assert trained.model.head.decision.threshold == 0.25


def test_purchasing_power_tries_the_kernel_methods_and_profiles_the_classes():
    frame = audience_tgi(120)
    trained = train_on(frame, task="purchasing_power", target="purchasing_power")
    assert {"cs_svm", "cs_svm_bagging"} < {row["name"] for row in trained.leaderboard if "roc_auc" in row}
    high = frame.filter(purchasing_power="high")
    profile = trained.details["tgi_profile"]
    assert [row["category"] for row in profile] == frame.columns[1:-1]
    assert [row["positive"] for row in profile] == pytest.approx(high.mean().row(0)[1:-1])


def test_a_named_methods_details_name_the_columns():
    screening = train_on(visits(200), **QUICK).details["screening"]
    assert {"Pages", "member", "merchant_id (rate)"} < {row["feature"] for row in screening}


def test_online_shoppers():
    frame = pl.read_csv(real_file("online_shoppers.csv.gz"), infer_schema=False)
    trained = train_on(frame, target="revenue")
    assert trained.metrics["roc_auc"] > 0.92
    assert trained.model.inputs["Weekend"] == "boolean"
    assert trained.warnings == []

import numpy as np
import pytest

from buycast_models.predictors.linear import Linear
from buycast_models.scorers.decisions import Classes, YesNo
from buycast_models.scorers.head import Head
from buycast_models.scorers.reference import Reference

X = np.random.default_rng(0).normal(size=(501, 3))
STEP = X - np.median(X, axis=0)


def head_of(weights, decision):
    weights = np.array(weights, float)
    predictor = Linear(weights, np.zeros(len(weights)), np.zeros(3), np.full(3, -9.0), np.full(3, 9.0))
    return Head(predictor, decision, Reference.of({"a": [0, 2], "b": [1]}, X, predictor.margin(X)))


def test_effects_are_exact_for_an_additive_model():
    head = head_of([[1, 5, -2]], YesNo.among(0.5, np.zeros(1)))
    assert head.effects(X) == pytest.approx(STEP @ np.array([[1, 0], [0, 5], [-2, 0]]))
    importance = head.importance(X)
    assert [row["feature"] for row in importance] == ["b", "a"]
    assert sum(row["share"] for row in importance) == pytest.approx(1)


def test_with_classes_effects_account_for_the_answered_one():
    head = head_of([[0, 1, 0], [0, -1, 0]], Classes(["up", "down"], np.zeros(2)))
    assert head.effects(X)[:, 1] == pytest.approx(np.sign(X[:, 1]) * STEP[:, 1])


def test_a_bias_changes_the_label_and_not_the_probabilities():
    scores = Classes(["common", "rare"], np.array([0, 2.0])).scores(np.log([[0.75, 0.25]]))
    assert scores == {"label": ["rare"], "probabilities": [pytest.approx({"common": 0.75, "rare": 0.25})]}


def test_percentiles_rank_among_the_training_population():
    decision = YesNo.among(0.5, np.linspace(0.2, 0.6, 4001))
    scores = decision.scores(np.array([-800, np.log(0.3 / 0.7), 0, 800]))
    assert scores["percentile"] == pytest.approx([0, 25, 75, 100], abs=0.11)
    assert scores["label"].tolist() == [False, False, True, True]


def test_new_gaps_are_drift():
    gappy = X.copy()
    gappy[::3, 2] = np.nan
    drift = head_of([[1, 5, -2]], YesNo.among(0.5, np.zeros(1))).drift(gappy)["features"]
    assert drift["a"] > 1
    assert drift["b"] == 0

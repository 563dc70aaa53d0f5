import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from buycast_models.evaluation.intervals import bootstrap_interval
from buycast_models.evaluation.yes_no import yes_no_metrics


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 10**6))
def test_weighted_metrics_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    probability, weight = random.integers(1, 10, 80) / 10, random.integers(1, 5, 80).astype(float)
    y, label = 1 * (random.random(80) < probability), probability > 0.5
    found = yes_no_metrics(y, probability, label, weight)
    for name, peer, answer in [
        ("roc_auc", metrics.roc_auc_score, probability),
        ("log_loss", metrics.log_loss, probability),
        ("brier", metrics.brier_score_loss, probability),
        ("f1", metrics.f1_score, label),
        ("precision", metrics.precision_score, label),
    ]:
        assert found[name] == pytest.approx(peer(y, answer, sample_weight=weight))
    assert np.mean(found["lift"]) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("only", [0, 1])
def test_undefined_metrics_are_none(only):
    found = yes_no_metrics(np.full(9, only), np.full(9, 0.1), np.zeros(9, bool), np.ones(9))
    assert found["roc_auc"] is found["g_mean"] is found["precision"] is None
    json.dumps(found, allow_nan=False)


def test_a_means_interval_is_two_standard_errors_wide():
    values = np.random.default_rng(0).normal(size=400)
    interval = bootstrap_interval(lambda drawn: np.average(values, weights=drawn), 400)
    assert interval == pytest.approx(values.mean() + np.array([-0.1, 0.1]), abs=0.025)
    assert bootstrap_interval(lambda drawn: np.nan, 5) is None

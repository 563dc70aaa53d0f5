import numpy as np
import pytest

from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.evaluation.calibration import fit_stack
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Candidate, select
from buycast_models.evaluation.thresholds import choose_threshold
from buycast_models.predictors.base import sigmoid


def test_a_blend_drops_noise_and_restores_scale_and_rate():
    random = np.random.default_rng(0)
    x = random.normal(size=(20_000, 3))
    y = 1 * (random.random(20_000) < sigmoid(x[:, 0] + 0.5 * x[:, 1] - 3))
    kept = (y == 1) | (np.arange(20_000) % 4 == 0)
    held = Examples(x, y, np.where(y, 1.0, 4.0)).take(kept)
    names = ["strong", "weak", "noise"]
    selection = select([Candidate(name, fit_logistic) for name in names], held, None, pull=1)
    assert [candidate.name for candidate in selection.chosen] == names[:2]
    assert [*selection.weights, selection.intercept] == pytest.approx([1, 0.5, -3], abs=0.1)
    assert selection.leaderboard[0]["name"] == "blend"


def test_separable_classes_get_a_finite_scale_and_a_threshold_midway():
    y, margin = np.repeat([0, 1], [90, 10]), np.repeat([-1.0, 1.0], [90, 10])
    slope, intercept = fit_stack(margin[:, None], y, np.ones(100), np.ones(1), pull=0)
    probability = sigmoid(slope * margin + intercept)
    assert probability[[0, -1]] == pytest.approx([1 / 92, 11 / 12], abs=0.01)
    assert choose_threshold(y, probability, np.ones(100), None) == pytest.approx(sigmoid(intercept), abs=0.02)


def test_on_few_rows_the_threshold_stays_near_the_best():
    """The classes are unit normals two apart, so the best G-mean is at the base rate."""
    y, random = np.repeat([0, 1], [80, 20]), np.random.default_rng(0)
    forecasts = sigmoid(2 * (random.normal(size=(100, 100)) + 2 * y - 1) + np.log(0.25))
    cuts = np.array([choose_threshold(y, forecast, np.ones(100), None) for forecast in forecasts])
    assert np.abs(np.log(cuts / (1 - cuts) / 0.25)).mean() < 0.35


def test_a_constant_forecast_has_a_threshold():
    assert choose_threshold(np.arange(10) % 2, np.full(10, 0.3), np.ones(10), None) == pytest.approx(
        0.3, 1e-4
    )

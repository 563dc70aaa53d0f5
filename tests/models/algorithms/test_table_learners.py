from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from buycast_models.algorithms.additive import fit_additive
from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.algorithms.rank_forest import fit_rank_forest
from buycast_models.evaluation.examples import Examples
from buycast_models.predictors.base import sigmoid, softmax
from buycast_models.predictors.blend import Blend

FOREST = partial(fit_rank_forest, seed=0, n_estimators=20, max_leaf_nodes=32, max_features=1.0)


def awkward(rows):
    """A skewed column, one whose gaps matter, a constant and an empty one; and the true chances."""
    random = np.random.default_rng(0)
    level, gap = random.normal(size=rows), random.random(rows) < 0.3
    chance = sigmoid(1.5 * np.sin(2 * level) + 2 * gap - 2)
    columns = [np.exp(2 * level), np.where(gap, np.nan, random.random(rows)), np.ones(rows), level * np.nan]
    return Examples(np.column_stack(columns), 1 * (random.random(rows) < chance), np.ones(rows)), chance


@pytest.mark.parametrize("fit", [fit_additive, FOREST])
def test_curves_and_gaps_are_learnt_from_a_weighted_sample(fit):
    examples, chance = awkward(8000)
    kept = (examples.y == 1) | (np.arange(8000) % 2 == 0)
    predictor, _ = fit(Examples(examples.x, examples.y, 2.0 - examples.y).take(kept))
    assert np.abs(sigmoid(predictor.margin(examples.x)) - chance).mean() < 0.04


@pytest.mark.parametrize("fit", [fit_additive, FOREST, fit_logistic])
def test_extreme_values_give_finite_margins(fit):
    predictor, _ = fit(awkward(200)[0])
    assert np.isfinite(predictor.margin(np.outer([1e308, -1e308, np.nan], np.ones(4)))).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_matches_scikit_learn(classes):
    random = np.random.default_rng(0)
    x, y = random.normal(50, [1, 20], (300, 2)), random.integers(classes, size=300)
    x[:, 0] += y
    margin = fit_logistic(Examples(x, y, np.ones(300)))[0].margin(x)
    solver = "newton-cholesky" if classes == 2 else "lbfgs"
    expected = LogisticRegression(C=0.1, solver=solver).fit(scale(x), y).predict_proba(scale(x))
    found = sigmoid(margin) if classes == 2 else softmax(margin)[:, 1]
    assert found == pytest.approx(expected[:, 1], abs=1e-6)


@pytest.mark.parametrize(("classes", "intercept"), [(2, 0.5), (3, np.arange(3.0))])
def test_a_blend_is_a_weighted_sum(classes, intercept):
    x = np.random.default_rng(0).normal(size=(60, 2))
    parts = [fit_logistic(Examples(x, np.arange(60) % classes, np.ones(60)), p)[0] for p in (1, 100)]
    expected = 0.25 * parts[0].margin(x) + 2 * parts[1].margin(x) + intercept
    assert Blend(parts, [0.25, 2.0], intercept).margin(x) == pytest.approx(expected)

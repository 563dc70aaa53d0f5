import numpy as np
import pytest
import xgboost
from catboost import CatBoostClassifier
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.tree import DecisionTreeClassifier

from buycast_models.algorithms.boosting import train_booster
from buycast_models.algorithms.exporters.base import before_rounding
from buycast_models.algorithms.exporters.catboost import export_catboost
from buycast_models.algorithms.exporters.lightgbm import export_lightgbm
from buycast_models.algorithms.exporters.sklearn import (
    export_adaboost,
    export_forest,
    export_gradient_boosting,
)
from buycast_models.algorithms.exporters.xgboost import export_xgboost
from buycast_models.evaluation.examples import Examples
from buycast_models.predictors.base import sigmoid

RANDOM = np.random.default_rng(0)
# Continuous, whole around zero, finer than float32, and two with gaps, of which the last tell the label.
X = RANDOM.normal(size=(600, 5)) * [1, 2, 3, 1, 1] + [0, 0, 2**24, 0, 0]
X[:, 1] = X[:, 1].round()
SIGNAL = X[:, 0] + X[:, 1] / 2 + (X[:, 2] - 2**24) / 3 + X[:, 3] + RANDOM.normal(size=600)
Y = (SIGNAL > 1).astype(int)
X[RANDOM.random(600) < 0.2, 3] = np.nan
X[RANDOM.random(600) < 0.5 * Y, 4] = np.nan
FILL = np.nanmedian(X, axis=0)


def hard_rows(trees):
    """Rows on each threshold and beside it, in both precisions, and rows with gaps in every column."""
    random = np.random.default_rng(1)
    rows = X[random.integers(len(X), size=4000)]
    for column in range(X.shape[1]):
        on = trees.threshold[(trees.feature == column) & (np.abs(trees.threshold) < 1e30)]
        beside = [
            np.nextafter(v, v.dtype.type(to)) for v in (on, on.astype(np.float32)) for to in (-1e38, 1e38)
        ]
        chosen = random.random(len(rows)) < 0.5
        values = np.concatenate([on, on.astype(np.float32), *beside, [0.0, -0.0, 1e30, -1e30]])
        rows[chosen, column] = random.choice(values, chosen.sum())
    rows[random.random(rows.shape) < 0.05] = np.nan
    return rows


def filled(x):
    return np.where(np.isnan(x), FILL, x)


@pytest.mark.parametrize(("labels", "rows"), [(Y, 600), (np.digitize(SIGNAL, [-1, 1]), 600), (Y, 10)])
def test_lightgbm(labels, rows):
    booster = train_booster(Examples(X[:rows], labels[:rows], np.ones(rows)), 0, 40, num_leaves=12)
    trees = export_lightgbm(booster)
    x = hard_rows(trees)
    np.testing.assert_allclose(trees.margin(x), booster.predict(x, raw_score=True), rtol=0, atol=1e-9)


@pytest.mark.parametrize("settings", [{}, {"min_child_weight": 1000}, {"gamma": 2.0}])
def test_xgboost(settings):
    model = xgboost.XGBClassifier(n_estimators=40, max_depth=4, n_jobs=1, **settings).fit(X, Y)
    trees = export_xgboost(model.get_booster())
    x = hard_rows(trees)
    np.testing.assert_allclose(sigmoid(trees.margin(x)), model.predict_proba(x)[:, 1], rtol=0, atol=1e-6)


@pytest.mark.parametrize("nan_mode", ["Min", "Max"])
def test_catboost(nan_mode):
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    model = CatBoostClassifier(40, 0.3, depth=4, nan_mode=nan_mode, boost_from_average=True, **quiet).fit(
        X, Y
    )
    trees = export_catboost(model)
    x = hard_rows(trees)
    np.testing.assert_allclose(trees.margin(x), model.predict(x, "RawFormulaVal"), rtol=0, atol=1e-9)


@pytest.mark.parametrize("kind", [RandomForestClassifier, ExtraTreesClassifier])
def test_forests(kind):
    model = kind(20, min_samples_leaf=2, random_state=0).fit(X, Y)
    trees = export_forest(model)
    x = hard_rows(trees)
    np.testing.assert_allclose(trees.margin(x), model.predict_proba(x)[:, 1], rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("model", "export", "labels"),
    [
        (AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), random_state=0), export_adaboost, Y),
        (AdaBoostClassifier(random_state=0), export_adaboost, X[:, 0] > 0),  # stops after one tree
        (GradientBoostingClassifier(n_estimators=40, random_state=0), export_gradient_boosting, Y),
    ],
)
def test_libraries_that_take_no_gaps(model, export, labels):
    trees = export(model.fit(filled(X), labels), FILL)
    x = hard_rows(trees)
    np.testing.assert_allclose(
        sigmoid(trees.margin(x)), model.predict_proba(filled(x))[:, 1], rtol=0, atol=1e-9
    )


@settings(derandomize=True, deadline=None)
@given(st.floats(-3e38, 3e38))
def test_the_last_value_before_rounding_is_exact(threshold):
    last = before_rounding(np.array([threshold]))[0]
    assert float(np.float32(last)) <= threshold < float(np.float32(np.nextafter(last, np.inf)))

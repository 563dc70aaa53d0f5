from functools import partial

import numpy as np
import pytest

from buycast_models.algorithms.boosting import fit_boosting
from buycast_models.algorithms.forest import fit_forest
from buycast_models.evaluation.examples import Examples
from buycast_models.predictors.base import sigmoid

X = np.random.default_rng(0).normal(size=(2000, 3))
FITS = [
    partial(fit_boosting, num_boost_round=20, num_leaves=4),
    partial(fit_forest, n_estimators=20, min_samples_leaf=20),
    partial(fit_forest, extra=True, n_estimators=20, min_samples_leaf=20),
]


@pytest.mark.parametrize("fit", FITS)
def test_weights_set_the_rate(fit):
    y = np.arange(2000) % 2
    predictor, _ = fit(Examples(X, y, np.where(y, 1.0, 19.0)), seed=0)
    assert sigmoid(predictor.margin(X)).mean() == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize("fit", FITS)
def test_separable_classes_and_huge_values_give_finite_margins(fit):
    x = X * [1, 1e300, 1]
    margin = fit(Examples(x, X[:, 0] > 0, np.ones(2000)), seed=2**40)[0].margin(x)
    assert np.isfinite(margin).all()
    assert ((margin > 0) == (X[:, 0] > 0)).mean() > 0.9


def test_boosting_gives_a_logit_for_each_class():
    predictor, _ = FITS[0](Examples(X, X.argmax(axis=1), np.ones(2000)), seed=0)
    assert predictor.margin(3 * np.eye(3)).argmax(axis=1).tolist() == [0, 1, 2]

"""What holds for every named method that is a scikit-learn classifier."""

import json

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_info, threadpool_limits

from buycast_models import BaggedCostSensitiveSVC, CostSensitiveSVC, EvolutionaryCascade, SparrowSmoothSVC
from buycast_models.artifact import dump, load
from buycast_models.errors import DataError
from buycast_models.evaluation.examples import Examples
from buycast_models.predictors.base import sigmoid

ESTIMATORS = [
    CostSensitiveSVC(iterations=2),
    BaggedCostSensitiveSVC(iterations=2, machines=3),
    SparrowSmoothSVC(iterations=1, population=6, folds=3),
    EvolutionaryCascade(trees=5, folds=2, max_layers=2, iterations=2),
]
every = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)


def rare(rows, seed=0):
    """About 5% positives, with gaps, a constant column and an empty one."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 5))
    y = random.random(rows) < sigmoid(2 * x[:, 0] + x[:, 1] - 4.7)
    x[::9, 1], x[:, 3], x[:, 4] = np.nan, 7, np.nan
    return x, y.astype(int)


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    check(estimator)


@every
@pytest.mark.parametrize("rows", [1500, 12_000])
def test_probabilities_keep_the_real_rate_when_negatives_are_sampled(estimator, rows):
    (x, y), (new, truth) = rare(rows), rare(5000, seed=1)
    kept = (y == 1) | (np.arange(rows) % 4 == 0)
    predictor, details = estimator.fit_examples(Examples(x, y, np.where(y, 1.0, 4.0)).take(kept))
    margin = predictor.margin(new)
    assert sigmoid(margin).mean() == pytest.approx(truth.mean(), abs=0.02)
    assert roc_auc_score(truth, margin) > 0.8
    assert (load(dump(predictor)[0], bytes).margin(new) == margin).all()
    assert json.loads(json.dumps(details, allow_nan=False))["convergence"] == sorted(details["convergence"])


@every
def test_row_order_does_not_matter(estimator):
    x, y = rare(400)
    forwards, backwards = clone(estimator).fit(x, y), clone(estimator).fit(x[::-1], y[::-1])
    assert (forwards.predict_proba(x) == backwards.predict_proba(x)).all()


@every
@pytest.mark.parametrize("positives", [2, 3])
def test_few_positives_get_fewer_folds(estimator, positives):
    x, _ = rare(100)
    assert clone(estimator).fit(x, np.arange(100) < positives).predict_proba(x)[:, 1].mean() < 0.15


@every
@pytest.mark.parametrize("positives", [0, 1])
def test_too_few_positives_are_refused(estimator, positives):
    with pytest.raises(DataError, match=f"has {positives} of the 100 rows and needs 2"):
        clone(estimator).fit(rare(100)[0], np.arange(100) < positives)


def test_a_small_fit_uses_one_blas_thread_and_gives_the_rest_back():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    class Watched(CostSensitiveSVC):
        def _fit(self, *arguments):
            return super()._fit(*arguments)[0], {"threads": threads()}

    with threadpool_limits(2, "blas"):
        assert Watched(iterations=1).fit(*rare(300)).details_["threads"] == {1}
        assert threads() == {2}

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.decomposition import KernelPCA
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from buycast_models import CostSensitiveSVC, SparrowSmoothSVC
from buycast_models.algorithms.svm.kernel_pca import kernel_pca
from buycast_models.algorithms.svm.kernels import gram
from buycast_models.algorithms.svm.machines import fit_machines
from buycast_models.algorithms.svm.relief import relief
from buycast_models.algorithms.svm.scaling import fit_scaling
from buycast_models.algorithms.svm.smooth import solve_smooth
from buycast_models.algorithms.svm.smote import smote
from buycast_models.errors import DataError
from buycast_models.evaluation.examples import Examples
from buycast_models.predictors.kernel import Kernel
from buycast_models.tasks import task_named
from buycast_models.tasks.base import TableSummary
from buycast_models.tasks.spec import Spec
from buycast_models.tasks.svm_options import CS_SVM, CS_SVM_BAGGING, ISSA_SSVM

X = np.random.default_rng(0).normal(size=(600, 4))
Y = (X[:, 0] + X[:, 1] ** 2 + np.random.default_rng(1).normal(0, 0.5, 600) > 2).astype(int)
CROSSED = (X[:, 0] * X[:, 1] + 0.4 * X[:, 2] > 0).astype(int)
KERNELS = [Kernel("rbf", 0.4), Kernel("poly", 0.3, 1.0, 3), Kernel("sigmoid", 0.02, -1.0)]


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
def test_the_solver_agrees_with_libsvm_and_the_predictor_with_the_solver(kernel):
    cost = np.where(Y, 6.0, 2.0) * (np.arange(600) < 400)
    layer = fit_machines(kernel, X, Y, cost[None], exact=True, seed=0)
    peer = SVC(kernel=kernel.name, gamma=kernel.gamma, coef0=kernel.offset, degree=kernel.degree, tol=1e-5)
    peer.set_params(class_weight={0: 2, 1: 6}).fit(X[:400], Y[:400])
    assert layer.apply(X)[:, 0] == pytest.approx(peer.decision_function(X), abs=0.01, rel=0.03)
    far = np.vstack([X, 20 * X[:50]])
    by_formula = gram(kernel, far, layer.vectors.T) @ layer.weights.T + layer.intercepts
    assert layer.apply(far) == pytest.approx(by_formula, abs=1e-6, rel=1e-9)
    assert layer.apply(X[7:8]) == layer.apply(X)[7]


def test_the_reduced_kernel_is_close_to_the_exact_one():
    exact, reduced = (fit_machines(KERNELS[0], X, Y, np.ones((1, 600)), on, 0) for on in (True, False))
    assert reduced.vectors.shape[1] == 256
    assert np.corrcoef(exact.apply(X).T, reduced.apply(X).T)[0, 1] > 0.98


def test_newton_finds_the_smooth_objectives_minimum():
    def objective(v):
        shortfall = 1 - (2 * Y - 1) * (X @ v[:-1] + v[-1])
        return 3 / 2 * ((np.logaddexp(0, 5 * shortfall) / 5) ** 2).sum() + v @ v / 2

    found = np.append(*solve_smooth(X, Y, np.full(600, 3.0)))
    assert found == pytest.approx(minimize(objective, np.zeros(5)).x, abs=1e-4)


def test_kernel_pca_agrees_with_scikit_learn():
    layer = kernel_pca(X[:200])
    peer = KernelPCA(len(layer.weights), kernel="rbf", gamma=layer.kernel.gamma, eigen_solver="dense")
    assert np.abs(layer.apply(X)) == pytest.approx(np.abs(peer.fit(X[:200]).transform(X)), abs=1e-6)


def test_relief_sees_columns_that_matter_only_together():
    weights = relief(X, (X[:, 0] * X[:, 1] > 0).astype(int))
    assert weights[:2].min() > 3 * np.abs(weights[2:]).max()


def test_smote_evens_the_classes_towards_the_centre():
    grown = smote(Examples(X, Y, np.ones(600)), seed=0)
    assert grown.y.mean() == 0.5
    assert (grown.x[:600] == X).all()
    assert grown.x[600:].mean(axis=0) == pytest.approx(X[Y == 1].mean(axis=0), abs=0.1)
    assert (grown.x[600:].std(axis=0) < 0.7 * X[Y == 1].std(axis=0)).all()


def test_min_max_is_linear_and_robust_scaling_spreads_a_long_tail():
    x = np.exp(3 * X)
    plain, robust = (fit_scaling(x, np.arange(4), name) for name in ("min_max", "robust"))
    assert plain.apply(x) - plain.apply(x).min(axis=0) == pytest.approx(minmax_scale(x))
    assert (np.ptp(np.quantile(robust.apply(x), [0.25, 0.75], axis=0), axis=0) > 0.24).all()
    assert robust.apply(np.array([[np.nan, 1e300, 0, 0]]))[0, :2].tolist() == [0, robust.levels[1, -1]]


def test_screening_is_kept_among_noise_and_dropped_where_it_hurts():
    noisy = np.hstack([X, np.random.default_rng(2).normal(size=(600, 150))])
    helped = CostSensitiveSVC(iterations=2).fit(noisy[:200], X[:200, 0] > 0.5).details_
    assert helped["parameters"]["screened"]
    assert sum(row["kept"] for row in helped["screening"]) < 20
    hurt = CostSensitiveSVC(iterations=2).fit(X, CROSSED).details_
    assert not hurt["parameters"]["screened"]
    assert [(row["significant"], row["kept"]) for row in hurt["screening"][:2]] == [(False, True)] * 2
    assert "screening" not in CostSensitiveSVC(iterations=1, screening=False).fit(X, Y).details_


@pytest.mark.parametrize(
    "model",
    [
        *(CostSensitiveSVC(kernel=name) for name in ("poly", "sigmoid")),
        *(CostSensitiveSVC(fitness=name) for name in ("accuracy", "f1", "precision", "recall", "roc_auc")),
        *(SparrowSmoothSVC(kernel=name) for name in ("poly", "sigmoid")),
        *(SparrowSmoothSVC(**{part: False}) for part in ("relief", "kernel_pca", "smote")),
        SparrowSmoothSVC(optimizer="sparrow"),
    ],
    ids=repr,
)
def test_every_option_learns(model):
    model.set_params(population=8, iterations=2).fit(X[:300], Y[:300])
    assert roc_auc_score(Y[300:], model.decision_function(X[300:])) > 0.9


@pytest.mark.parametrize("algorithm", [CS_SVM, CS_SVM_BAGGING, ISSA_SSVM])
def test_an_estimators_arguments_are_the_jobs_options(algorithm):
    assert algorithm.build({}, 3).get_params() == algorithm.options().model_dump() | {"random_state": 3}


@pytest.mark.parametrize(
    ("options", "remedy"),
    [({"optimizer": "bat"}, "grey_wolf"), ({"kernel": "cubic"}, "rbf"), ({"population": 10**6}, "100")],
)
def test_bad_options_are_refused_at_submission(options, remedy):
    spec = Spec(task="purchasing_power", algorithm="cs_svm", target="label", options=options)
    with pytest.raises(DataError, match=remedy):
        task_named(spec.task).prepare(spec, TableSummary(500, ["games", "label"]))

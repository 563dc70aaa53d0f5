import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from buycast_models.algorithms import sparse_softmax, text_linear
from buycast_models.features.posts.sparse import SparseRows
from buycast_models.predictors.base import softmax


def drawn(rows, shift):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 8)).astype(np.float32) / 4
    return x, (4 * x[:, :3] + shift + rng.gumbel(size=(rows, 3))).argmax(axis=1)


def test_the_solver_finds_scikit_learns_optimum(monkeypatch):
    monkeypatch.setattr(sparse_softmax, "_TOLERANCE", 1e-7)
    x, y = drawn(300, [1, 0, -1])
    columns, variances = np.array([0, 1, 2, 5]), np.array([4, 1, 0.25, 1])
    model = sparse_softmax.fit_sparse_softmax(SparseRows.of(x), y, 3, columns, variances, seed=0)

    emphasis = np.bincount(y) ** -0.5
    scaled = np.column_stack([x[:, columns] * variances**0.5, np.full(len(y), 0.5)])
    peer = LogisticRegression(fit_intercept=False, tol=1e-8)
    peer.fit(scaled, y, sample_weight=emphasis[y] / emphasis[y].mean())
    expected = softmax(peer.decision_function(scaled) - np.log(emphasis))
    assert softmax(model.margin(SparseRows.of(x))) == pytest.approx(expected, abs=1e-3)


def test_thinning_the_common_classes_keeps_their_probabilities(monkeypatch):
    monkeypatch.setattr(text_linear, "_MOST_VECTOR_CELLS", 8 * 2500)
    x, y = drawn(10_000, [2, 0, -1])
    probabilities = softmax(text_linear.fit_vectors(x, y, 3, seed=0).margin(x))
    assert probabilities.mean(axis=0) == pytest.approx(np.bincount(y) / len(y), abs=0.02)


def test_a_class_absent_from_a_fold_keeps_its_column():
    x, y = drawn(200, [0, 0, 0])
    probabilities = softmax(text_linear.fit_vectors(x, y, 4, seed=0).margin(x))
    assert 0 < probabilities[:, 3].mean() < 0.02

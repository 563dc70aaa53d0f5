import json

import numpy as np
import pytest
from sklearn import metrics

from buycast_models.evaluation.classes import class_metrics, fit_class_stack
from buycast_models.predictors.base import softmax


def drawn_from(logits, rng):
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def test_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(500, 4))
    y, labels = drawn_from(logits, rng), logits.argmax(axis=1)
    found = class_metrics(y, softmax(logits), labels, list("abcd"))

    assert found["log_loss"] == pytest.approx(metrics.log_loss(y, softmax(logits)))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(y, labels))
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(y, labels, average="macro"))
    assert found["kappa"] == pytest.approx(metrics.cohen_kappa_score(y, labels))
    assert found["confusion"]["counts"] == metrics.confusion_matrix(y, labels).tolist()
    assert found["per_class"]["c"]["sensitivity"] == pytest.approx(metrics.recall_score(y == 2, labels == 2))
    assert found["per_class"]["c"]["specificity"] == pytest.approx(metrics.recall_score(y != 2, labels != 2))
    assert found["per_class"]["c"]["dice"] == pytest.approx(metrics.f1_score(y == 2, labels == 2))
    for name in ("log_loss", "macro_f1"):
        low, high = found[f"{name}_interval"]
        assert low < found[name] < high


def test_undefined_metrics_are_null():
    same = np.zeros(5, int)
    found = class_metrics(same, np.tile([1.0, 0.0], (5, 1)), same, ["seen", "absent"])

    assert found["kappa"] is None
    assert found["per_class"]["seen"]["specificity"] is None
    assert found["per_class"]["absent"]["sensitivity"] is None
    assert json.loads(json.dumps(found, allow_nan=False)) == found


def test_the_stack_undoes_overconfidence_and_drops_noise():
    rng = np.random.default_rng(0)
    logits, shift = rng.normal(size=(8000, 3)), np.array([1.0, 0.0, -1.0])
    weights, intercepts = fit_class_stack(
        [4 * logits, rng.normal(size=logits.shape)], drawn_from(logits + shift, rng)
    )

    assert weights == pytest.approx([0.25, 0], abs=0.03)
    assert intercepts == pytest.approx(shift, abs=0.08)

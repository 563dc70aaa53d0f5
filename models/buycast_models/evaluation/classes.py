"""Metrics, blending and calibration for a forecast of one class among several. An undefined metric is None.

Classes are indices into `names`, and into the last axis of probabilities and logits.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from buycast_models.evaluation.intervals import bootstrap_interval
from buycast_models.evaluation.yes_no import calibration_metrics, ratio


def class_log_loss(y: np.ndarray, probabilities: np.ndarray) -> float:
    return float(_surprise(y, probabilities).mean())


def macro_f1(y: np.ndarray, labels: np.ndarray, weight: np.ndarray | None = None) -> float:
    """The mean F1 of the classes that occur or are answered.

    >>> round(macro_f1(np.array([0, 0, 1, 2]), np.array([0, 0, 1, 1])), 3)
    0.556
    """
    size = max(y.max(), labels.max()) + 1
    both = np.bincount(y, weight, size) + np.bincount(labels, weight, size)
    right = np.bincount(y, (y == labels) * (1 if weight is None else weight), size)
    return float((2 * right[both > 0] / both[both > 0]).mean())


def class_metrics(
    y: np.ndarray, probabilities: np.ndarray, labels: np.ndarray, names: Sequence[str]
) -> dict[str, Any]:
    """The confusion matrix has a row for each true class. Calibration is that of the likeliest class."""
    rows, size = len(y), len(names)
    y, labels = y.astype(np.int64), labels.astype(np.int64)
    counts = np.bincount(y * size + labels, minlength=size * size).reshape(size, size)
    right, true, answered = counts.diagonal().tolist(), counts.sum(axis=1), counts.sum(axis=0)
    accuracy, by_chance = sum(right) / rows, float((true / rows) @ (answered / rows))
    surprise = _surprise(y, probabilities)
    each = zip(
        names, right, true.tolist(), answered.tolist(), probabilities.mean(axis=0).tolist(), strict=True
    )
    return {
        "rows": rows,
        "log_loss": float(surprise.mean()),
        "log_loss_interval": bootstrap_interval(lambda drawn: drawn @ surprise / rows, rows),
        "accuracy": accuracy,
        "macro_f1": macro_f1(y, labels),
        "macro_f1_interval": bootstrap_interval(lambda drawn: macro_f1(y, labels, drawn), rows),
        "kappa": ratio(accuracy - by_chance, 1 - by_chance),
        "per_class": {
            name: {
                "rows": occurs,
                "mean_probability": mean,
                "precision": ratio(hits, given),
                "sensitivity": ratio(hits, occurs),
                "specificity": ratio(rows - occurs - given + hits, rows - occurs),
                "dice": ratio(2 * hits, occurs + given),
            }
            for name, hits, occurs, given, mean in each
        },
        "confusion": {"classes": list(names), "counts": counts.tolist()},
        **calibration_metrics(probabilities.argmax(axis=1) == y, probabilities.max(axis=1), np.ones(rows)),
    }


def fit_class_stack(
    logits: Sequence[np.ndarray], y: np.ndarray, pull: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """A non-negative weight for each candidate and an intercept for each class, with the least log loss.

    `logits` has a (rows, classes) array for each candidate, from rows that it was not fitted on. With one
    candidate this is temperature scaling. `pull`, in units of log likelihood, draws the result towards the
    plain mean, which keeps it finite when the classes separate or one is absent.
    """
    stacked = np.array(logits, np.float64)
    stacked -= stacked.mean(axis=2, keepdims=True)
    count, rows, size = stacked.shape
    flat, own = stacked.reshape(count, -1), (np.arange(rows), y)
    start = np.append(np.full(count, 1 / count), np.zeros(size))

    def loss(v: np.ndarray) -> tuple[float, np.ndarray]:
        logged = log_softmax((v[:count] @ flat).reshape(rows, size) + v[count:], axis=1)
        error, apart = np.exp(logged), v - start
        error[own] -= 1
        slope = np.append(flat @ error.ravel(), error.sum(axis=0)) + pull * apart
        return (pull * (apart @ apart) / 2 - logged[own].sum()) / rows, slope / rows

    bounds = [(0, None)] * count + [(None, None)] * size
    best = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return best[:count], best[count:]


def _surprise(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return -np.log(probabilities[np.arange(len(y)), y].clip(1e-12))

"""Metrics of a yes/no forecast. An undefined metric is None."""

from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_curve

from buycast_models.evaluation.intervals import bootstrap_interval

_CURVE_POINTS = 60


def log_loss(y: np.ndarray, probability: np.ndarray, weight: np.ndarray) -> float:
    given = np.where(y, probability, 1 - probability).clip(1e-12)
    return float(-np.average(np.log(given), weights=weight))


def roc_auc(y: np.ndarray, score: np.ndarray, weight: np.ndarray) -> float | None:
    area = _area(y, np.unique(score, return_inverse=True)[1], weight)
    return None if np.isnan(area) else area


def ranking_metrics(y: np.ndarray, score: np.ndarray, weight: np.ndarray) -> dict[str, Any]:
    """What can be said of any score that ranks, such as a baseline's."""
    if y.all() or not y.any():
        return dict.fromkeys(("roc_auc", "roc_auc_interval", "pr_auc", "roc_curve", "lift"))
    levels = np.unique(score, return_inverse=True)[1]
    false_rate, true_rate, _ = roc_curve(y, score, sample_weight=weight)
    shown = np.unique(np.searchsorted(false_rate + true_rate, np.linspace(0, 2 - 1e-9, _CURVE_POINTS)))
    # The share of positives found in each tenth of the rows, with ties spread evenly.
    rate = np.average(y, weights=weight)
    found = np.interp(np.linspace(0, 1, 11), rate * true_rate + (1 - rate) * false_rate, true_rate)
    return {
        "roc_auc": _area(y, levels, weight),
        "roc_auc_interval": bootstrap_interval(lambda drawn: _area(y, levels, weight * drawn), len(y)),
        "pr_auc": float(average_precision_score(y, score, sample_weight=weight)),
        "roc_curve": np.column_stack([false_rate, true_rate])[shown].round(4).tolist(),
        "lift": (10 * np.diff(found)).round(4).tolist(),
    }


def yes_no_metrics(
    y: np.ndarray, probability: np.ndarray, label: np.ndarray, weight: np.ndarray
) -> dict[str, Any]:
    """The ranking metrics, and those that need a probability or a label."""
    return ranking_metrics(y, probability, weight) | {
        "rows": len(y),
        "positives": int(y.sum()),
        "base_rate": float(np.average(y, weights=weight)),
        "mean_probability": float(np.average(probability, weights=weight)),
        "brier": float(np.average((probability - y) ** 2, weights=weight)),
        "log_loss": log_loss(y, probability, weight),
        **calibration_metrics(y, probability, weight),
        **label_metrics(y, label, weight),
    }


def label_metrics(y: np.ndarray, label: np.ndarray, weight: np.ndarray) -> dict[str, Any]:
    tn, fp, fn, tp = np.bincount(2 * y.astype(int) + label, weights=weight, minlength=4).tolist()
    recall, specificity = ratio(tp, tp + fn), ratio(tn, tn + fp)
    return {
        "accuracy": ratio(tp + tn, tn + fp + fn + tp),
        "precision": ratio(tp, tp + fp),
        "recall": recall,
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "g_mean": None if recall is None or specificity is None else (recall * specificity) ** 0.5,
        "confusion": {"classes": ["no", "yes"], "counts": [[round(tn), round(fp)], [round(fn), round(tp)]]},
    }


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _area(y: np.ndarray, levels: np.ndarray, weight: np.ndarray) -> float:
    """The ROC area from ranks that are computed once, which makes a bootstrap cheap."""
    positive = np.bincount(levels, weights=weight * y)
    negative = np.bincount(levels, weights=weight) - positive
    if y.all() or not (pairs := positive.sum() * negative.sum()):
        return np.nan
    return float((positive * (negative.cumsum() - negative / 2)).sum() / pairs)


def calibration_metrics(y: np.ndarray, probability: np.ndarray, weight: np.ndarray) -> dict[str, Any]:
    bins = calibration_bins(y, probability, weight)
    error = sum(each["share"] * abs(each["predicted"] - each["observed"]) for each in bins)
    return {"calibration": bins, "calibration_error": error}


def calibration_bins(y: np.ndarray, probability: np.ndarray, weight: np.ndarray) -> list[dict[str, float]]:
    edges = np.quantile(probability, np.linspace(0, 1, 11)[1:-1], weights=weight, method="inverted_cdf")
    bins = edges.searchsorted(probability)
    sizes, predicted, observed = (np.bincount(bins, weights=weight * v).tolist() for v in (1, probability, y))
    return [
        {"predicted": p / size, "observed": o / size, "share": size / sum(sizes)}
        for size, p, o in zip(sizes, predicted, observed, strict=True)
        if size
    ]

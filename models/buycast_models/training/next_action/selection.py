"""From the candidates' held-out logits to a calibrated blend."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from buycast_models.evaluation.classes import class_log_loss, fit_class_stack
from buycast_models.predictors.base import softmax

_LEAST_SHARE = 0.03
# In units of log likelihood: one window is short, so lean towards the plain mean.
_PULL = 20.0


def blend(logits: Sequence[np.ndarray], y: np.ndarray) -> tuple[list[int], list[float], np.ndarray]:
    """The candidates that are worth their time, their weights, and each class's intercept."""
    weights, _ = fit_class_stack(logits, y, _PULL)
    kept = np.flatnonzero(weights >= _LEAST_SHARE * weights.sum()).tolist()
    weights, intercepts = fit_class_stack([logits[n] for n in kept], y, _PULL)
    return kept, weights.tolist(), intercepts


def leaderboard(names: Sequence[str], logits: Sequence[np.ndarray], y: np.ndarray) -> list[dict[str, Any]]:
    def row(name: str, share: float | None, margin: np.ndarray) -> dict[str, Any]:
        accuracy = float((margin.argmax(axis=1) == y).mean())
        return {
            "name": name,
            "weight": share,
            "log_loss": class_log_loss(y, softmax(margin)),
            "accuracy": accuracy,
        }

    kept, weights, intercepts = blend(logits, y)
    shares = {n: weight / (sum(weights) or 1) for n, weight in zip(kept, weights, strict=True)}
    rows = [row(name, shares.get(n, 0.0), logits[n]) for n, name in enumerate(names)]
    if len(kept) > 1:
        rows.append(row("blend", None, np.tensordot(weights, [logits[n] for n in kept], 1) + intercepts))
    return sorted(rows, key=lambda entry: entry["log_loss"])

"""What `auto` tries for next_action, and how it blends them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from buycast_models.algorithms.boosting import fit_boosting
from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.algorithms.perceptron import fit_perceptron
from buycast_models.algorithms.seen_classes import fit_seen_classes
from buycast_models.evaluation.classes import class_log_loss, fit_class_stack
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Candidate, Fitted
from buycast_models.features.visit_columns import CLASSES, GROUPS
from buycast_models.predictors.base import softmax

_LEAST_SHARE = 0.03
# In units of log likelihood: one window is short, so lean towards the plain mean.
_PULL = 20.0


def auto_candidates(seed: int) -> list[Candidate]:
    fits: dict[str, Callable[[Examples], Fitted]] = {
        "boosting": partial(_fit_trees, seed=seed),
        "logistic": partial(fit_logistic, penalty=400.0),
        "network": partial(fit_perceptron, seed=seed, units=64, penalty=300.0),
        "last_event": _fit_last_event,
    }
    return [Candidate(name, partial(fit_seen_classes, fit, CLASSES)) for name, fit in fits.items()]


def _fit_trees(examples: Examples, seed: int) -> Fitted:
    return fit_boosting(
        examples,
        seed,
        num_boost_round=int(np.clip(np.sqrt(len(examples)), 60, 200)),
        learning_rate=0.05 if len(examples) < 100_000 else 0.08,
        num_leaves=16,
        extra_trees=True,
        min_data_in_leaf=int(np.clip(len(examples) / 50, 5, 50)),
        lambda_l2=30,
        feature_fraction=0.25,
        max_bin=63,
    )


def _fit_last_event(examples: Examples) -> Fitted:
    """Close to the Markov chain, for the blend to fall back on when the visitors' behaviour shifts."""
    x, columns = np.zeros_like(examples.x), GROUPS["last event"]
    x[:, columns] = examples.x[:, columns]
    return fit_logistic(Examples(x, examples.y, examples.weight))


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

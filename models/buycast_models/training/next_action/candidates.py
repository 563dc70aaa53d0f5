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
from buycast_models.features.next_action.columns import CLASSES, GROUPS, WIDTH
from buycast_models.predictors.base import softmax
from buycast_models.predictors.linear import Linear
from buycast_models.training.next_action.examples import markov_chain

_LEAST_SHARE = 0.03
# In units of log likelihood: one window is short, so lean towards the plain mean.
_PULL = 20.0


def auto_candidates(seed: int) -> list[Candidate]:
    fits: dict[str, Callable[[Examples], Fitted]] = {
        "boosting": partial(_fit_trees, seed=seed),
        "logistic": _fit_linear,
        "network": partial(_fit_network, seed=seed),
    }
    learners = [Candidate(name, partial(fit_seen_classes, fit, CLASSES)) for name, fit in fits.items()]
    return [*learners, Candidate("markov_chain", _fit_markov_chain)]


def _caution(examples: Examples) -> float:
    """The scale of the penalties. Those that suit many examples would flatten a fit on a few."""
    return min(len(examples) ** 0.5, 200)


def _fit_linear(examples: Examples) -> Fitted:
    return fit_logistic(examples, penalty=2 * _caution(examples))


def _fit_network(examples: Examples, seed: int) -> Fitted:
    return fit_perceptron(examples, seed, units=64, penalty=1.5 * _caution(examples))


def _fit_trees(examples: Examples, seed: int) -> Fitted:
    return fit_boosting(
        examples,
        seed,
        num_boost_round=max(100, int(_caution(examples))),
        learning_rate=0.05 if len(examples) < 100_000 else 0.08,
        num_leaves=16,
        extra_trees=True,
        min_data_in_leaf=int(np.clip(len(examples) / 50, 5, 50)),
        lambda_l2=0.15 * _caution(examples),
        feature_fraction=0.25,
        max_bin=63,
    )


def _fit_markov_chain(examples: Examples) -> Fitted:
    """For the blend to fall back on when the visitors' behaviour shifts."""
    columns, weights = GROUPS["last event"], np.zeros((CLASSES, WIDTH))
    weights[:, columns] = np.log(markov_chain(examples.x[:, columns].argmax(axis=1), examples.y)).T
    return Linear(weights, np.zeros(CLASSES), np.zeros(WIDTH), np.zeros(WIDTH), np.ones(WIDTH)), {}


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

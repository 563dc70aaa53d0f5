"""From the candidates' held-out logits to a calibrated blend, and to labels that serve macro F1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from buycast_models.evaluation.classes import class_log_loss, fit_class_stack, macro_f1
from buycast_models.predictors.base import softmax

# A candidate stays if the blend's log loss is this much higher without it.
_LEAST_GAIN = 0.003
_POWERS = np.linspace(0, 1, 11)


@dataclass(frozen=True)
class Stack:
    # By the candidate's place; those left out have none.
    weights: dict[int, float]
    intercepts: np.ndarray

    @classmethod
    def of(cls, logits: Sequence[np.ndarray], y: np.ndarray, kept: Sequence[int]) -> "Stack":
        weights, intercepts = fit_class_stack([logits[place] for place in kept], y)
        return cls(dict(zip(kept, weights.tolist(), strict=True)), intercepts)

    def logits(self, logits: Sequence[np.ndarray]) -> np.ndarray:
        return self.intercepts + sum(weight * logits[place] for place, weight in self.weights.items())

    def loss(self, logits: Sequence[np.ndarray], y: np.ndarray) -> float:
        return class_log_loss(y, softmax(self.logits(logits)))


def choose_stack(logits: Sequence[np.ndarray], y: np.ndarray) -> Stack:
    """Blend all the candidates, and then drop those that add nothing, the last first."""
    best = Stack.of(logits, y, range(len(logits)))
    for place in reversed(range(len(logits))):
        if rest := [other for other in best.weights if other != place]:
            smaller = Stack.of(logits, y, rest)
            if smaller.loss(logits, y) < (1 + _LEAST_GAIN) * best.loss(logits, y):
                best = smaller
    return best


def choose_bias(logits: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Divide each class's probability by a power of its share (Menon and others, 2021).

    A bias for each class would fit the noise. The one power is chosen on the macro F1 that was seen plus
    the macro F1 that the probabilities expect, which is far smoother.
    """
    probabilities = softmax(logits)
    rarity, expected = -np.log(probabilities.mean(axis=0)), probabilities.sum(axis=0)

    def merit(power: float) -> float:
        labels = (logits + power * rarity).argmax(axis=1)
        right = np.bincount(labels, probabilities[np.arange(len(y)), labels], len(rarity))
        return macro_f1(y, labels) + np.mean(2 * right / (expected + np.bincount(labels, None, len(rarity))))

    return max(_POWERS, key=merit) * rarity


def leaderboard(
    names: Sequence[str], logits: Sequence[np.ndarray], y: np.ndarray, stack: Stack
) -> list[dict[str, Any]]:
    """Each candidate as it would do alone, calibrated, and the blend."""

    def row(name: str, share: float | None, own: Stack) -> dict[str, Any]:
        blended = own.logits(logits)
        f1 = macro_f1(y, (blended + choose_bias(blended, y)).argmax(axis=1))
        note = {"note": "the others did as well without it"} if share is not None and not share else {}
        return {"name": name, "weight": share, "macro_f1": f1, "log_loss": own.loss(logits, y), **note}

    total = sum(stack.weights.values())
    shares = {place: weight / total if total else 1.0 for place, weight in stack.weights.items()}
    rows = [row(name, shares.get(at, 0.0), Stack.of(logits, y, [at])) for at, name in enumerate(names)]
    if len(stack.weights) > 1:
        rows.append(row("blend", None, stack))
    return sorted(rows, key=lambda entry: entry["log_loss"])

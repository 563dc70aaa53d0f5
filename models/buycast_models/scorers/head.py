"""The half of a model that starts from a feature vector."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from buycast_models.artifact import stored
from buycast_models.predictors.base import Predictor
from buycast_models.scorers.decisions import Classes, YesNo
from buycast_models.scorers.reference import Reference

_CELLS_AT_ONCE = 2_000_000
_IMPORTANCE_CELLS = 200_000_000


def reason(feature: str, text: str, effect: float) -> dict[str, Any]:
    return {"feature": feature, "text": text, "direction": "up" if effect > 0 else "down", "effect": effect}


@stored("head")
class Head:
    predictor: Predictor
    decision: YesNo | Classes
    reference: Reference

    def effects(self, x: np.ndarray) -> np.ndarray:
        """Each feature group's part in the step from the typical row's evidence to each row's.

        Groups take the row's values one by one, in a few fixed orders, and each is credited with the mean
        change it caused: a sampled Shapley value. The parts add up, and are exact for an additive model.
        """
        step = max(1, _CELLS_AT_ONCE // self._walks[1].size)
        return np.concatenate([self._effects(x[start : start + step]) for start in range(0, len(x), step)])

    def reasons(
        self, x: np.ndarray, count: int, describe: Callable[[int, str], str]
    ) -> list[list[dict[str, Any]]]:
        """The largest effects of each row. `describe(row, group)` words that row's value of a group."""
        names = list(self.reference.groups)
        effects = self.effects(x)
        largest = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :count]
        return [
            [reason(names[g], describe(row, names[g]), sizes[g]) for g in groups if abs(sizes[g]) > 1e-9]
            for row, (groups, sizes) in enumerate(zip(largest.tolist(), effects.tolist(), strict=True))
        ]

    def importance(self, x: np.ndarray) -> list[dict[str, Any]]:
        """Each group's share of the mean absolute effect, over a sample of the rows, largest first."""
        rows = min(200, max(20, _IMPORTANCE_CELLS // self._walks[1].size))
        sizes = np.abs(self.effects(x[:: -(-len(x) // rows)])).mean(axis=0)
        shares = zip(self.reference.groups, (sizes / (sizes.sum() or 1)).tolist(), strict=True)
        return [
            {"feature": name, "share": share} for name, share in sorted(shares, key=lambda pair: -pair[1])
        ]

    def drift(self, x: np.ndarray) -> dict[str, Any]:
        """The population stability index of the scores, and of each group's most shifted column."""
        by_column = self.reference.features.drift(x)
        return {
            "scores": float(self.reference.scores.drift(self.predictor.margin(x).reshape(len(x), -1)).max()),
            "features": {
                name: float(by_column[columns].max()) for name, columns in self.reference.groups.items()
            },
        }

    @cached_property
    def _walks(self) -> tuple[np.ndarray, np.ndarray]:
        """Each group's place in each order, and which columns are the row's own at each step of it."""
        count = len(self.reference.groups)
        # RandomState's stream is frozen, so a version's reasons outlive a numpy upgrade.
        places = np.array([np.arange(count), np.random.RandomState(0).permutation(count)])
        places = np.vstack([places, count - 1 - places])
        group_of = np.zeros(len(self.reference.typical), np.int64)
        for group, columns in enumerate(self.reference.groups.values()):
            group_of[columns] = group
        return places, places[:, None, group_of] < np.arange(count + 1)[None, :, None]

    def _effects(self, x: np.ndarray) -> np.ndarray:
        places, own = self._walks
        mixed = np.where(own, x[:, None, None, :], self.reference.typical).reshape(-1, x.shape[1])
        answered = np.repeat(self.predictor.margin(x), len(mixed) // len(x), axis=0)
        evidence = self.decision.evidence(self.predictor.margin(mixed), answered)
        changes = np.diff(evidence.reshape(len(x), *own.shape[:2]), axis=2)
        return np.take_along_axis(changes, places[None], axis=2).mean(axis=1)

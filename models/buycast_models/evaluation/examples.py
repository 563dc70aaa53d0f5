from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Examples:
    """Feature rows and labels. A row's weight is how many rows of the population it stands for."""

    x: np.ndarray
    y: np.ndarray
    weight: np.ndarray

    def __len__(self) -> int:
        return len(self.y)

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("x", "y", "weight"))
        )

    def take(self, rows: np.ndarray | slice) -> "Examples":
        return Examples(self.x[rows], self.y[rows], self.weight[rows])


@dataclass(frozen=True)
class Fold:
    train: Examples
    held: Examples

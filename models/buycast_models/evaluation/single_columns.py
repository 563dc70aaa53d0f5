"""How well one column alone ranks the labels: a baseline for a model, and a check for leaks."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from buycast_models.evaluation.examples import Examples, Fold
from buycast_models.evaluation.yes_no import roc_auc

_FEW_VALUES = 20


def best_column(examples: Examples) -> tuple[int, int, float]:
    """The column that ranks best, its direction, and the value that its gaps should take."""
    best = []
    for place, column in enumerate(examples.x.T):
        for gap in _ends(column):
            area = _area(np.where(np.isnan(column), gap, column), examples)
            best.append((abs(area - 0.5), place, 1 if area >= 0.5 else -1, gap))
    return max(best, key=lambda entry: entry[0])[1:]


def column_ranks(fold: Fold, column: int, direction: int, gap: float) -> np.ndarray:
    """The held rows' ranks by a column, from 0 to 1, so that several folds can be pooled."""
    values = fold.held.x[:, column]
    return (rankdata(direction * np.where(np.isnan(values), gap, values)) - 0.5) / len(values)


def strength(examples: Examples, columns: Sequence[int]) -> float:
    """The best ROC area of these columns, each in either direction, or by its rates if it has few values."""
    areas = []
    for column in examples.x[:, columns].T:
        values, codes = np.unique(column, return_inverse=True)
        if len(values) <= min(_FEW_VALUES, len(examples) / 10):
            scores = [(np.bincount(codes, examples.y) / np.bincount(codes))[codes]]
        else:
            scores = [np.where(np.isnan(column), gap, column) for gap in _ends(column)]
        areas += [abs(_area(score, examples) - 0.5) + 0.5 for score in scores]
    return max(areas)


def _ends(column: np.ndarray) -> tuple[float, ...]:
    return (-np.inf, np.inf) if np.isnan(column).any() else (np.inf,)


def _area(score: np.ndarray, examples: Examples) -> float:
    area = roc_auc(examples.y, score, examples.weight)
    return 0.5 if area is None else area

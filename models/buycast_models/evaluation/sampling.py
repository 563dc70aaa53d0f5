"""Samples and folds that always hold both classes."""

import numpy as np

from buycast_models.evaluation.examples import Examples


def sample_rows(y: np.ndarray, size: int, seed: int) -> np.ndarray:
    """At most `size` positions, in order. The rarer class, being the scarcer evidence, gets up to half."""
    if len(y) <= size:
        return np.arange(len(y))
    random = np.random.default_rng(seed)
    rare, common = sorted((np.flatnonzero(y == label) for label in (1, 0)), key=len)
    rare = random.permutation(rare)[: size // 2]
    return np.sort(np.append(rare, random.permutation(common)[: size - len(rare)]))


def sample(examples: Examples, size: int, seed: int) -> Examples:
    """The rows of `sample_rows`, weighted so that each class keeps its total."""
    if len(examples) <= size:
        return examples
    drawn = examples.take(sample_rows(examples.y, size, seed))
    raised = np.bincount(examples.y, examples.weight) / np.bincount(drawn.y, drawn.weight)
    return Examples(drawn.x, drawn.y, drawn.weight * raised[drawn.y])


def draw_folds(y: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each row's fold. Classes are dealt out evenly, and there are fewer folds if one is too rare."""
    order = np.lexsort([np.random.default_rng(seed).random(len(y)), y])
    fold = np.empty(len(y), np.int64)
    fold[order] = np.arange(len(y)) % min(count, np.bincount(y).min())
    return fold


def class_balance(examples: Examples) -> np.ndarray:
    """Row weights with a mean of 1, under which the two classes weigh the same."""
    totals = np.bincount(examples.y, examples.weight)
    return examples.weight * (len(examples) / 2 / totals)[examples.y]

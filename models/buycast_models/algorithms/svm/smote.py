"""SMOTE (Chawla and others, 2002), with the rarer class's centre in place of a neighbour."""

import numpy as np

from buycast_models.evaluation.examples import Examples


def smote(examples: Examples, seed: int) -> Examples:
    """The rows, then enough new ones of the rarer class to even the counts. Each has its parent's weight."""
    x, y = examples.x, examples.y
    random = np.random.default_rng(seed)
    rare = np.flatnonzero(y == np.bincount(y).argmin())
    parents = np.resize(random.permutation(rare), len(y) - 2 * len(rare))
    centre = np.average(x[rare], axis=0, weights=examples.weight[rare])
    grown = examples.take(np.append(np.arange(len(y)), parents))
    grown.x[len(y) :] += random.random((len(parents), 1)) * (centre - x[parents])
    return grown

"""ReliefF (Kononenko, 1994): a column matters if it parts a row from the other class more than its own."""

import numpy as np
from scipy.spatial.distance import cdist

_NEIGHBOURS = 10


def relief(z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A weight for each scaled column, with both classes counting the same. Noise weighs about 0."""
    distances = cdist(z, z, "cityblock")
    np.fill_diagonal(distances, np.inf)
    count = min(_NEIGHBOURS, np.bincount(y).min() - 1)
    share = 0.5 / np.bincount(y)[y]
    weights = np.zeros(z.shape[1])
    for label in (0, 1):
        members = np.flatnonzero(y == label)
        nearest = members[np.argsort(distances[:, members], axis=1, kind="stable")[:, :count]]
        for neighbours in nearest.T:
            weights += np.where(y == label, -share, share) @ np.abs(z - z[neighbours]) / count
    return weights


def relevant(weights: np.ndarray) -> np.ndarray:
    """Whether each column is kept: those above 0, or all if there is none."""
    return (weights > 0) | (weights <= 0).all()

from functools import cached_property

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel, subroutine
from buycast_models.features.posts.sparse import SparseRows


def places_of(columns: np.ndarray, width: int) -> np.ndarray:
    """Each column's place among these, or -1."""
    places = np.full(width, -1, np.int32)
    places[columns] = np.arange(len(columns))
    return places


@stored("sparse_linear")
class SparseLinear:
    """Logits that are linear in a few of very many columns."""

    width: int
    columns: np.ndarray
    weights: np.ndarray  # (columns, classes)
    intercepts: np.ndarray

    def margin(self, x: SparseRows) -> np.ndarray:
        return _margin(*x.arrays, self._places, self.weights) + self.intercepts

    @cached_property
    def _places(self) -> np.ndarray:
        return places_of(self.columns, self.width)


@kernel
def _margin(
    starts: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    places: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    out = np.zeros((len(starts), weights.shape[1]), np.float32)
    for row in range(len(starts)):
        add_row(columns[starts[row] : ends[row]], values[starts[row] : ends[row]], places, weights, out[row])
    return out


@subroutine
def add_row(
    columns: np.ndarray, values: np.ndarray, places: np.ndarray, weights: np.ndarray, logits: np.ndarray
) -> None:
    for at in range(len(columns)):
        place, value = places[columns[at]], values[at]
        if place >= 0:
            own = weights[place]
            for k in range(len(logits)):
                logits[k] += value * own[k]

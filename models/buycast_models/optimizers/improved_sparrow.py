"""Sparrow search with a Chebyshev start and dynamic opposite learning (Lyu, 2023)."""

from collections.abc import Iterator

import numpy as np

from buycast_models.optimizers.sparrow import forage, scout
from buycast_models.optimizers.swarm import Swarm

_OPPOSITION = 3.0


def improved_sparrow(swarm: Swarm, steps: int) -> Iterator[None]:
    swarm.move(_chebyshev(swarm))
    for _ in range(steps):
        forage(swarm, steps)
        scout(swarm)
        x = swarm.x
        opposite = x.min(axis=0) + x.max(axis=0) - x
        swarm.keep_best(x + _OPPOSITION * swarm.uniform() * (swarm.uniform() * opposite - x))
        yield


def _chebyshev(swarm: Swarm) -> np.ndarray:
    # The orbit starts clear of 0, 0.5 and 1, from which the map never moves on.
    orbit = [swarm.random.uniform(0.05, 0.45, swarm.shape[1])]
    for _ in range(swarm.shape[0]):
        orbit.append(np.cos(4 * np.arccos(orbit[-1])))
    return np.array(orbit[1:])

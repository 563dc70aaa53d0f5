"""The loop that all optimizers share. Each is a generator that moves a swarm and yields after a step."""

from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from buycast_models.optimizers.swarm import Objective, Swarm


@dataclass(frozen=True)
class Found:
    point: np.ndarray
    convergence: list[float]  # the lowest value seen, after each step
    evaluations: int


def minimize(
    objective: Objective, dimensions: int, optimizer: str, population: int, iterations: int, seed: int
) -> Found:
    """Search the cube from -1 to 1. Several methods drift towards 0, so put the likeliest answer there.

    >>> found = minimize(lambda x: ((x - 0.4) ** 2).sum(axis=1), 2, "grey_wolf", 20, 30, seed=0)
    >>> found.point.round(1).tolist()
    [0.4, 0.4]
    """
    swarm = Swarm(objective, population, dimensions, seed)
    method = resolve_name(f"{__package__}.{optimizer}:{optimizer}")
    convergence = [swarm.best_value for _ in method(swarm, iterations)]
    return Found(swarm.best, convergence, swarm.evaluations)

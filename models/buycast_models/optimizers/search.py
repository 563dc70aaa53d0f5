"""The loop that all optimizers share. Each is a generator that moves a swarm and yields after a step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from buycast_models.optimizers.dung_beetle import dung_beetle
from buycast_models.optimizers.genetic import genetic
from buycast_models.optimizers.grey_wolf import grey_wolf
from buycast_models.optimizers.grid import grid
from buycast_models.optimizers.improved_sparrow import improved_sparrow
from buycast_models.optimizers.particle_swarm import particle_swarm
from buycast_models.optimizers.salp import salp
from buycast_models.optimizers.sparrow import sparrow
from buycast_models.optimizers.swarm import Objective, Swarm
from buycast_models.optimizers.whale import whale

OPTIMIZERS: dict[str, Callable[[Swarm, int], Iterator[None]]] = {
    "whale": whale,
    "grey_wolf": grey_wolf,
    "salp": salp,
    "sparrow": sparrow,
    "improved_sparrow": improved_sparrow,
    "dung_beetle": dung_beetle,
    "particle_swarm": particle_swarm,
    "genetic": genetic,
    "grid": grid,
}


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
    convergence = [swarm.best_value for _ in OPTIMIZERS[optimizer](swarm, iterations)]
    return Found(swarm.best, convergence, swarm.evaluations)

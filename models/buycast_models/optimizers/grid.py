"""Grid search: the finest even grid that a swarm's budget pays for."""

from collections.abc import Iterator

import numpy as np

from buycast_models.optimizers.swarm import Swarm


def grid(swarm: Swarm, steps: int) -> Iterator[None]:
    population, dimensions = swarm.shape
    budget = population * (steps + 1)
    side = max(2, int(budget ** (1 / dimensions) + 1e-9))
    if side**dimensions <= budget:
        cells = np.indices([side] * dimensions).reshape(dimensions, -1).T
    else:
        cells = swarm.random.integers(side, size=(budget, dimensions))
    for batch in np.array_split((2 * cells + 1) / side - 1, steps):
        if len(batch):
            swarm.evaluate(batch)
        yield

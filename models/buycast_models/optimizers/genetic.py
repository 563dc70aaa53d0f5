"""A genetic algorithm on real numbers: tournaments, blend crossover, mutation, and survival of the best."""

from collections.abc import Iterator

import numpy as np

from buycast_models.optimizers.swarm import Swarm

_MUTATION_RATE = 0.1
_MUTATION_SIZE = 0.3


def genetic(swarm: Swarm, steps: int) -> Iterator[None]:
    swarm.scatter()
    swarm.rank()
    size = swarm.shape[0]
    for _ in range(steps):
        # Agents are in order of merit, so the lower position wins a tournament.
        mothers, fathers = swarm.x[np.minimum(*swarm.random.integers(size, size=(2, 2, size)))]
        children = mothers + (2 * swarm.uniform() - 0.5) * (fathers - mothers)
        mutation = swarm.random.normal(0, _MUTATION_SIZE, swarm.shape) * (swarm.uniform() < _MUTATION_RATE)
        swarm.keep_best(children + mutation)
        yield

"""The salp swarm (Mirjalili and others, 2017): leaders probe around the best point, and a chain follows."""

from collections.abc import Iterator

import numpy as np

from buycast_models.optimizers.swarm import Swarm


def salp(swarm: Swarm, steps: int) -> Iterator[None]:
    swarm.scatter()
    for step in range(steps):
        reach = 2 * np.exp(-((4 * step / steps) ** 2))
        # Half of the chain leads: with one leader, a step would try a single new direction.
        chain = swarm.best + reach * (2 * swarm.uniform() - 1)
        for i in range(len(chain) // 2, len(chain)):
            chain[i] = (swarm.x[i] + chain[i - 1]) / 2
        swarm.move(chain)
        yield

"""Grey wolf optimization (Mirjalili, Mirjalili and Lewis, 2014): the pack follows its three best."""

from collections.abc import Iterator

import numpy as np

from buycast_models.optimizers.swarm import Swarm


def grey_wolf(swarm: Swarm, steps: int) -> Iterator[None]:
    swarm.scatter()
    leaders, values = swarm.x[:0], swarm.values[:0]
    for step in range(steps):
        leaders, values = np.vstack([leaders, swarm.x]), np.append(values, swarm.values)
        top = np.argsort(values, kind="stable")[:3]
        leaders, values = leaders[top], values[top]
        reach = 2 * (1 - step / steps)
        pulls = [
            leader - reach * (2 * swarm.uniform() - 1) * np.abs(2 * swarm.uniform() * leader - swarm.x)
            for leader in leaders
        ]
        swarm.move(np.mean(pulls, axis=0))
        yield

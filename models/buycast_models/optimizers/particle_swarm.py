"""Particle swarm optimization (Kennedy and Eberhart, 1995), with an inertia that falls over the steps."""

from collections.abc import Iterator

import numpy as np

from buycast_models.optimizers.swarm import Swarm

_PULL = 1.5
_TOP_SPEED = 0.5


def particle_swarm(swarm: Swarm, steps: int) -> Iterator[None]:
    # The swarm's own positions are each particle's best so far.
    swarm.scatter()
    x, velocity = swarm.x.copy(), np.zeros(swarm.shape)
    for inertia in np.linspace(0.8, 0.3, steps):
        pull = swarm.uniform() * (swarm.x - x) + swarm.uniform() * (swarm.best - x)
        velocity = (inertia * velocity + _PULL * pull).clip(-_TOP_SPEED, _TOP_SPEED)
        x, _ = swarm.move_if_better(x + velocity)
        yield

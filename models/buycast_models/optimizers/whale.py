"""Whale optimization (Mirjalili and Lewis, 2016): encircle the best whale or a random one, or spiral in."""

from collections.abc import Iterator

import numpy as np

from buycast_models.optimizers.swarm import Swarm


def whale(swarm: Swarm, steps: int) -> Iterator[None]:
    swarm.scatter()
    for step in range(steps):
        x, best = swarm.x, swarm.best
        stride = 2 * (1 - step / steps) * (2 * swarm.uniform() - 1)
        prey = np.where(np.abs(stride) < 1, best, swarm.random.permutation(x))
        encircling = prey - stride * np.abs(2 * swarm.uniform() * prey - x)
        turn = 2 * swarm.uniform() - 1
        spiral = best + np.abs(best - x) * np.exp(turn) * np.cos(2 * np.pi * turn)
        swarm.move(np.where(swarm.uniform_each() < 0.5, encircling, spiral))
        yield

"""The dung beetle optimizer (Xue and Shen, 2023): rollers, brood, foragers and thieves."""

from collections.abc import Iterator

import numpy as np

from buycast_models.optimizers.swarm import Swarm

_GROUP_ENDS = np.cumsum([6, 6, 7, 11]) / 30


def dung_beetle(swarm: Swarm, steps: int) -> Iterator[None]:
    swarm.scatter()
    agents = np.arange(swarm.shape[0])
    groups = _GROUP_ENDS.searchsorted((agents + 0.5) / len(agents))
    before, latest = swarm.x.copy(), swarm.best
    for step in range(steps):
        x, best, spread = swarm.x.copy(), swarm.best, 1 - (step + 1) / steps
        drift = np.where(swarm.uniform_each() < 0.9, 0.1, -0.1) * before
        rolling = x + 0.3 * np.abs(x - x[swarm.values.argmax()]) + drift
        dancing = x + np.tan(np.pi * swarm.uniform_each()) * np.abs(x - before)
        rollers = np.where(swarm.uniform_each() < 0.9, rolling, dancing)
        low, high = _region(latest, spread)
        brood = (latest + swarm.uniform() * (x - low) + swarm.uniform() * (x - high)).clip(low, high)
        low, high = _region(best, spread)
        foragers = x + swarm.normal_each() * (x - low) + swarm.uniform() * (x - high)
        thieves = best + 0.5 * swarm.random.normal(size=swarm.shape) * (np.abs(x - latest) + np.abs(x - best))
        tried, values = swarm.move_if_better(np.array([rollers, brood, foragers, thieves])[groups, agents])
        before, latest = x, tried[values.argmin()]
        yield


def _region(centre: np.ndarray, spread: float) -> np.ndarray:
    return np.sort([centre * (1 - spread), centre * (1 + spread)], axis=0).clip(-1, 1)

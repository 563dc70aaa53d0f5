"""Sparrow search (Xue and Shen, 2020): producers forage, followers join them, and scouts flee danger."""

from collections.abc import Iterator

import numpy as np

from buycast_models.optimizers.swarm import Swarm

_PRODUCERS = _SCOUTS = 0.2
_SAFETY = 0.8


def sparrow(swarm: Swarm, steps: int) -> Iterator[None]:
    swarm.scatter()
    for _ in range(steps):
        forage(swarm, steps)
        scout(swarm)
        yield


def forage(swarm: Swarm, steps: int) -> None:
    swarm.rank()
    x, agents = swarm.x.copy(), np.arange(len(swarm.x))
    rank, producing = agents[:, None] + 1, agents < np.ceil(_PRODUCERS * len(x))
    if swarm.random.random() < _SAFETY:
        found = x * np.exp(-rank / ((1 - swarm.uniform_each()) * steps))
    else:
        found = x + swarm.normal_each()
    swarm.move_if_better(found[producing], agents[producing])
    leader = swarm.x[swarm.values.argmin()]
    signs = swarm.random.choice([-1, 1], swarm.shape)
    joining = leader + (signs * np.abs(x - leader)).mean(axis=1, keepdims=True)
    starving = swarm.normal_each() * np.exp((x[-1] - x) / rank**2)
    swarm.move_if_better(np.where(rank > len(x) / 2, starving, joining)[~producing], agents[~producing])


def scout(swarm: Swarm) -> None:
    x, values, worst = swarm.x, swarm.values[:, None], swarm.values.argmax()
    inwards = swarm.best + swarm.random.normal(size=swarm.shape) * np.abs(x - swarm.best)
    away = x + (2 * swarm.uniform_each() - 1) * np.abs(x - x[worst]) / (values[worst] - values + 1e-12)
    scouts = swarm.random.permutation(len(x))[: int(np.ceil(_SCOUTS * len(x)))]
    swarm.move_if_better(np.where(values > swarm.best_value, inwards, away)[scouts], scouts)

"""Binary differential evolution (after Storn and Price, 1997), which chooses a subset."""

from collections.abc import Callable
from functools import cache

import numpy as np

_SCALE = 0.8
_CROSSOVER = 0.7


def evolve_subset(
    fitness: Callable[[list[int]], float], size: int, population: int, iterations: int, seed: int
) -> tuple[list[int], list[float]]:
    """The fittest non-empty subset of `range(size)` found, and the best fitness after each generation.

    >>> evolve_subset(lambda subset: -len({1, 4} ^ set(subset)), 7, 20, 20, seed=0)[0]
    [1, 4]
    """
    random = np.random.default_rng(seed)

    @cache
    def fitness_of(bits: tuple[int, ...]) -> float:
        return fitness(np.flatnonzero(bits).tolist()) if any(bits) else -np.inf

    agents = random.integers(2, size=(population, size))
    agents[0] = 1
    scores = np.array([fitness_of(tuple(agent)) for agent in agents])
    convergence = []
    for _ in range(iterations):
        for i in range(population):
            base, plus, minus = random.choice(np.delete(agents, i, axis=0), 3, replace=False)
            # The mutant lies near 0 or 1. Read as a chance, it can bring back a bit that every agent lost.
            mutant = random.random(size) < np.clip(base + _SCALE * (plus - minus), 0.05, 0.95)
            crossed = random.random(size) < _CROSSOVER
            crossed[random.integers(size)] = True
            trial = np.where(crossed, mutant, agents[i])
            if (score := fitness_of(tuple(trial))) >= scores[i]:
                agents[i], scores[i] = trial, score
        convergence.append(float(scores.max()))
    return np.flatnonzero(agents[scores.argmax()]).tolist(), convergence

"""The state that every method works on. Positions lie in the cube from -1 to 1, and lower is better."""

from collections.abc import Callable

import numpy as np

# From points of shape (count, dimensions) to their values: a step at once, so that it can be shared out.
Objective = Callable[[np.ndarray], np.ndarray]


class Swarm:
    x: np.ndarray
    values: np.ndarray

    def __init__(self, objective: Objective, population: int, dimensions: int, seed: int) -> None:
        self.objective = objective
        self.shape = (population, dimensions)
        self.random = np.random.default_rng(seed)
        self.best = np.zeros(dimensions)
        self.best_value = np.inf
        self.evaluations = 0

    def evaluate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points, held inside the cube, and their values. The best ever seen is remembered."""
        points = points.clip(-1, 1)
        values = self.objective(points)
        self.evaluations += len(points)
        if values.min() < self.best_value:
            self.best, self.best_value = points[values.argmin()].copy(), float(values.min())
        return points, values

    def scatter(self) -> None:
        self.move(self.random.uniform(-1, 1, self.shape))

    def move(self, points: np.ndarray) -> None:
        self.x, self.values = self.evaluate(points)

    def move_if_better(
        self, points: np.ndarray, agents: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Move the agents (by default, all) that these points improve on, and return what was tried."""
        agents = np.arange(len(points)) if agents is None else agents
        points, values = self.evaluate(points)
        better = values < self.values[agents]
        self.x[agents[better]], self.values[agents[better]] = points[better], values[better]
        return points, values

    def keep_best(self, points: np.ndarray) -> None:
        """Pool the agents with these points, and keep as many of the best as there were agents."""
        points, values = self.evaluate(points)
        self.x, self.values = np.vstack([self.x, points]), np.append(self.values, values)
        self.rank()

    def rank(self) -> None:
        order = np.argsort(self.values, kind="stable")[: self.shape[0]]
        self.x, self.values = self.x[order], self.values[order]

    def uniform(self) -> np.ndarray:
        """A draw from 0 to 1 for each agent and dimension."""
        return self.random.random(self.shape)

    def uniform_each(self) -> np.ndarray:
        """A column with one draw from 0 to 1 for each agent."""
        return self.random.random((self.shape[0], 1))

    def normal_each(self) -> np.ndarray:
        return self.random.normal(size=(self.shape[0], 1))

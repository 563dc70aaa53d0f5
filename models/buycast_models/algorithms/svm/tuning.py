"""Run an optimizer over a model's settings."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from joblib import cpu_count

from buycast_models.optimizers.search import minimize
from buycast_models.tasks.svm_options import TuningOptions

# Points are rounded to this many places a unit, which is far finer than held-out rows can tell apart. A swarm
# that has gathered then asks for points that are already known.
_PLACES = 20


def tune(
    fitness: Callable[[np.ndarray], float], dimensions: int, options: TuningOptions, seed: int, heavy: bool
) -> tuple[np.ndarray, list[float]]:
    """The fittest point of the cube from -1 to 1, and the best fitness after each step.

    `heavy` says that a call is long enough to be worth another thread. These are plain threads, because the
    calls share large matrices and `run_each` waits longer than a step takes. Inside a worker, whose siblings
    already use the cores, there are none.
    """
    known: dict[tuple[int, ...], float] = {}
    spread_out = heavy and threading.current_thread() is threading.main_thread()
    with ThreadPoolExecutor(min(cpu_count(), options.population)) as pool:

        def objective(points: np.ndarray) -> np.ndarray:
            cells = [tuple(cell) for cell in np.rint(points * _PLACES).astype(int).tolist()]
            new = [cell for cell in dict.fromkeys(cells) if cell not in known]
            values = (pool.map if spread_out else map)(fitness, np.array(new) / _PLACES)
            known.update(zip(new, values, strict=True))
            return -np.array([known[cell] for cell in cells])

        found = minimize(
            objective, dimensions, options.optimizer, options.population, options.iterations, seed
        )
    return np.rint(found.point * _PLACES) / _PLACES, [-value for value in found.convergence]

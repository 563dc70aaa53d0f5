from collections.abc import Callable

import numpy as np

_RESAMPLES = 200


def bootstrap_interval(measure: Callable[[np.ndarray], float], rows: int) -> list[float] | None:
    """A 95% interval. `measure` is given how often each row was drawn, and may answer NaN."""
    rng = np.random.default_rng(0)
    draws = (np.bincount(rng.integers(rows, size=rows), minlength=rows) for _ in range(_RESAMPLES))
    values = np.array([measure(counts) for counts in draws])
    values = values[np.isfinite(values)]
    return np.quantile(values, [0.025, 0.975]).tolist() if len(values) else None

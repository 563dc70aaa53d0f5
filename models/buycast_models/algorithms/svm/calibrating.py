"""From a machine's margins to log-odds at the real rate."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from buycast_models.evaluation.calibration import fit_stack
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import draw_folds
from buycast_models.predictors.kernel import KernelMachine

# Once this many rows of each class are held out, further folds would add little.
_ENOUGH = 1000


def cross_fit(
    fit: Callable[[np.ndarray], KernelMachine], examples: Examples, folds: int, seed: int
) -> Examples:
    """Held-out rows whose `x` is a machine's outputs. `fit` is given the positions of its training rows."""
    fold = draw_folds(examples.y, folds, seed)
    held: list[np.ndarray] = []
    outputs = []
    for number in range(fold.max() + 1):
        held.append(np.flatnonzero(fold == number))
        outputs.append(fit(np.flatnonzero(fold != number)).outputs(examples.x[held[-1]]))
        rows = np.concatenate(held)
        if np.bincount(examples.y[rows]).min() >= _ENOUGH:
            break
    return Examples(np.vstack(outputs), examples.y[rows], examples.weight[rows])


def calibrate(machine: KernelMachine, held: Examples, shares: np.ndarray) -> KernelMachine:
    """One machine that gives log-odds: its outputs mixed by `shares`, under Platt's scaling from `held`."""
    margins = held.x @ shares
    size = max(margins.std(), 1e-3)
    (slope,), intercept = fit_stack(margins[:, None] / size, held.y, held.weight, np.ones(1), 0.0)
    *first, last = machine.layers
    mix = shares[None] * slope / size
    last = replace(last, weights=mix @ last.weights, intercepts=mix @ last.intercepts + intercept)
    return KernelMachine(machine.scaling, [*first, last])

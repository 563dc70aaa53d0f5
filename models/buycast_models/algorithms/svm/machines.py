"""Cost-sensitive SVMs on any number of rows: exact on few, and with a reduced kernel on many."""

import numpy as np

from buycast_models.algorithms.svm import smo
from buycast_models.algorithms.svm.kernels import gram
from buycast_models.algorithms.svm.smooth import solve_smooth
from buycast_models.evaluation.sampling import sample_rows
from buycast_models.predictors.kernel import Kernel, KernelLayer

_REDUCED_VECTORS = 256


def fit_machines(
    kernel: Kernel, z: np.ndarray, y: np.ndarray, costs: np.ndarray, exact: bool, seed: int
) -> KernelLayer:
    """A layer with a machine for each row of `costs`, which holds what a mistake on each example costs."""
    if exact:
        weights, intercepts, _ = smo.solve(gram(kernel, z, z).astype(np.float32), y, costs)
        support = weights.any(axis=0)
        return KernelLayer(kernel, z[support].T.copy(), weights[:, support].copy(), intercepts)
    # Nystrom's map makes the kernel machine a linear one, whose penalty is the same norm as the exact one's.
    vectors = z[sample_rows(y, _REDUCED_VECTORS, seed)]
    values, axes = np.linalg.eigh(gram(kernel, vectors, vectors))
    sound = values > 1e-8 * np.abs(values).max()
    whitening = axes[:, sound] / np.sqrt(values[sound])
    features = np.empty((len(z), sound.sum()))
    for rows in np.array_split(np.arange(len(z)), 1 + len(z) // 4096):
        features[rows] = gram(kernel, z[rows], vectors) @ whitening
    linear, offsets = zip(*(solve_smooth(features, y, cost, squared=False) for cost in costs), strict=True)
    return KernelLayer(kernel, vectors.T.copy(), np.array(linear) @ whitening.T, np.array(offsets))

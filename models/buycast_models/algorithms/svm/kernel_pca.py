"""Kernel principal components (Schoelkopf, Smola and Mueller, 1998), as a layer of a kernel machine."""

import numpy as np

from buycast_models.algorithms.svm.kernels import gram, kernel_at
from buycast_models.predictors.kernel import KernelLayer

_VARIANCE_KEPT = 0.95
_MOST_COMPONENTS = 32
# A wide kernel bends the space gently, and leaves the fine detail to the machine's own tuned kernel.
_WIDTH = np.array([-0.35])


def kernel_pca(z: np.ndarray) -> KernelLayer:
    """The leading components of these centred rows under a Gaussian kernel."""
    kernel = kernel_at("rbf", _WIDTH, z)
    matrix = gram(kernel, z, z)
    means = matrix.mean(axis=0)
    values, axes = np.linalg.eigh(matrix - means - means[:, None] + means.mean())
    values, axes = np.maximum(values[::-1], 1e-9), axes[:, ::-1]
    count = min(_MOST_COMPONENTS, 1 + values.cumsum().searchsorted(_VARIANCE_KEPT * values.sum()))
    weights = ((axes - axes.mean(axis=0))[:, :count] / np.sqrt(values[:count])).T.copy()
    return KernelLayer(kernel, z.T.copy(), weights, -weights @ means)

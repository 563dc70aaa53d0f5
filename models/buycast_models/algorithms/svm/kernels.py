"""Kernel matrices for training, and the kernel that a point of the search stands for."""

import numpy as np

from buycast_models.predictors.kernel import Kernel

# How many of the search's dimensions each kernel takes.
DIMENSIONS = {"rbf": 1, "poly": 2, "sigmoid": 2}


def kernel_at(name: str, point: np.ndarray, z: np.ndarray) -> Kernel:
    """`point` is in the cube from -1 to 1. Widths are relative to the spread of the centred rows `z`."""
    spread = float(np.vdot(z, z)) / len(z) or 1.0
    first, last = float(point[0]), float(point[-1])
    if name == "rbf":
        return Kernel(name, 10 ** (2 * first) / (2 * spread))
    if name == "poly":
        return Kernel(name, 10 ** (first - 1) / spread, offset=1.0, degree=round(2.5 + 1.49 * last))
    return Kernel(name, 10 ** (1.5 * first - 1) / spread, offset=last - 1.01)


def pairwise(name: str, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The part of a kernel matrix that no setting changes: squared distances, or else dot products."""
    products = a @ b.T
    if name == "rbf":
        products *= -2
        products += np.einsum("ij,ij->i", a, a)[:, None]
        products += np.einsum("ij,ij->i", b, b)
        np.maximum(products, 0, out=products)
    return products


def finish(kernel: Kernel, pairs: np.ndarray) -> np.ndarray:
    """The kernel matrix from `pairwise`'s result, in the same precision."""
    if kernel.name == "rbf":
        values = pairs * -kernel.gamma
        # Smaller values would make subnormal numbers, which are many times slower to compute with.
        return np.exp(np.maximum(values, -20, out=values), out=values)
    values = pairs * kernel.gamma
    values += kernel.offset
    if kernel.name == "sigmoid":
        return np.tanh(values, out=values)
    power = values.copy()
    for _ in range(kernel.degree - 1):
        power *= values
    return power


def gram(kernel: Kernel, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return finish(kernel, pairwise(kernel.name, a, b))


def describe(kernel: Kernel) -> dict[str, str | float]:
    own = {"rbf": (), "poly": ("degree",), "sigmoid": ("offset",)}[kernel.name]
    return {"kernel": kernel.name, "gamma": kernel.gamma, **{name: getattr(kernel, name) for name in own}}

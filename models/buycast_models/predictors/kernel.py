"""Kernel machines: support vectors and weights."""

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel, subroutine

KERNELS = ("rbf", "poly", "sigmoid")


@stored("scaling")
class Scaling:
    """Each chosen column through a line of straight pieces, flat beyond its ends. A gap becomes 0."""

    columns: np.ndarray
    knots: np.ndarray  # (columns, knots), never falling
    levels: np.ndarray  # what each knot becomes

    def apply(self, x: np.ndarray) -> np.ndarray:
        return _scale(x, self.columns, self.knots, self.levels)


@stored("kernel")
class Kernel:
    """exp(-gamma |a - b|^2), (gamma a.b + offset)^degree or tanh(gamma a.b + offset)."""

    name: str
    gamma: float
    offset: float = 0.0
    degree: int = 1


@stored("kernel_layer")
class KernelLayer:
    """Weighted sums of a row's similarities to some vectors."""

    kernel: Kernel
    vectors: np.ndarray  # (features, vectors), so that the inner loops run along memory
    weights: np.ndarray  # (outputs, vectors)
    intercepts: np.ndarray

    def apply(self, z: np.ndarray) -> np.ndarray:
        k = self.kernel
        kind = KERNELS.index(k.name)
        return _sums(z, self.vectors, self.weights, self.intercepts, kind, k.gamma, k.offset, k.degree)


@stored("kernel_machine")
class KernelMachine:
    """The last layer is the machine, and one before it is a kernel PCA."""

    scaling: Scaling
    layers: list[KernelLayer]

    def outputs(self, x: np.ndarray) -> np.ndarray:
        z = self.scaling.apply(x)
        for layer in self.layers:
            z = layer.apply(z)
        return z

    def margin(self, x: np.ndarray) -> np.ndarray:
        return self.outputs(x)[:, 0]


@kernel
def _scale(x: np.ndarray, columns: np.ndarray, knots: np.ndarray, levels: np.ndarray) -> np.ndarray:
    z = np.zeros((len(x), len(columns)))
    for row in range(len(x)):
        for j in range(len(columns)):
            value, passed = x[row, columns[j]], 0
            if np.isnan(value):
                continue
            for k in range(knots.shape[1]):
                passed += knots[j, k] <= value
            low, high = max(passed - 1, 0), min(passed, knots.shape[1] - 1)
            along = (value - knots[j, low]) / (knots[j, high] - knots[j, low]) if low < high else 0.0
            z[row, j] = levels[j, low] + along * (levels[j, high] - levels[j, low])
    return z


@kernel
def _decay(t: float) -> float:
    """exp(-t) for t >= 0, within 1e-13, in arithmetic that vectorises where a library call would not."""
    u = -min(t, 40.0) / 64
    value = 0.0
    for term in (1 / 362880, 1 / 40320, 1 / 5040, 1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        value = value * u + term
    for _ in range(6):
        value *= value
    return value


@kernel
def _sums(
    z: np.ndarray,
    vectors: np.ndarray,
    weights: np.ndarray,
    intercepts: np.ndarray,
    kind: int,
    gamma: float,
    offset: float,
    degree: int,
) -> np.ndarray:
    count = vectors.shape[1]
    out, near = np.empty((len(z), len(intercepts))), np.empty(count)
    for row in range(len(z)):
        for v in range(count):
            near[v] = 0.0
        for j in range(z.shape[1]):
            value = z[row, j]
            if kind == 0:
                for v in range(count):
                    near[v] += (value - vectors[j, v]) * (value - vectors[j, v])
            else:
                for v in range(count):
                    near[v] += value * vectors[j, v]
        if kind == 0:
            for v in range(count):
                near[v] = _decay(gamma * near[v])
        elif kind == 1:
            for v in range(count):
                near[v] = (gamma * near[v] + offset) ** degree
        else:
            for v in range(count):
                t = gamma * near[v] + offset
                near[v] = np.copysign(2 / (1 + _decay(2 * abs(t))) - 1, t)
        for output in range(len(intercepts)):
            out[row, output] = intercepts[output] + _dot(weights[output], near)
    return out


@subroutine
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    """Four running sums, so that no addition waits for the one before it."""
    first = second = third = fourth = 0.0
    for block in range(len(a) // 4):
        i = 4 * block
        first += a[i] * b[i]
        second += a[i + 1] * b[i + 1]
        third += a[i + 2] * b[i + 2]
        fourth += a[i + 3] * b[i + 3]
    for i in range(len(a) // 4 * 4, len(a)):
        first += a[i] * b[i]
    return first + second + third + fourth

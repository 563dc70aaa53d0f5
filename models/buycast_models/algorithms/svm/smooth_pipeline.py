"""Relief, kernel PCA and SMOTE on one set of training rows, ready for a smooth SVM of any settings."""

import numpy as np

from buycast_models.algorithms.svm.classifier import TUNING_ROWS
from buycast_models.algorithms.svm.kernel_pca import kernel_pca
from buycast_models.algorithms.svm.kernels import finish, kernel_at, pairwise
from buycast_models.algorithms.svm.relief import relevant, relief
from buycast_models.algorithms.svm.scaling import fit_scaling
from buycast_models.algorithms.svm.smooth import solve_smooth
from buycast_models.algorithms.svm.smote import smote
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import class_balance, sample, sample_rows
from buycast_models.predictors.kernel import KernelLayer, KernelMachine
from buycast_models.tasks.svm_options import SmoothOptions

_LANDMARKS = 200


class SmoothPipeline:
    def __init__(self, train: Examples, options: SmoothOptions, vectors: int, seed: int) -> None:
        """`vectors` is the size of the reduced kernel: the most rows that the others are compared with."""
        self._kernel = options.kernel
        columns = np.arange(train.x.shape[1])
        if options.relief:
            drawn = sample(train, TUNING_ROWS, seed)
            self.relief_weights = relief(
                fit_scaling(drawn.x, columns, options.scaling).apply(drawn.x), drawn.y
            )
            columns = columns[relevant(self.relief_weights)]
        self.front = KernelMachine(fit_scaling(train.x, columns, options.scaling), [])
        if options.kernel_pca:
            landmarks = train.x[sample_rows(train.y, _LANDMARKS, seed)]
            self.front.layers.append(kernel_pca(self.front.outputs(landmarks)))
        rows = Examples(self.front.outputs(train.x), train.y, train.weight)
        self._vectors = rows.x[sample_rows(rows.y, vectors, seed + 1)]
        if options.smote:
            rows = smote(rows, seed)
        self._y, self._pairs = rows.y, pairwise(self._kernel, rows.x, self._vectors)
        self._weight = class_balance(rows) if options.smote else rows.weight / rows.weight.mean()

    def cost(self, point: np.ndarray) -> float:
        """The penalty C. More vectors spread the same function over smaller weights, so it falls."""
        return float(10 ** (2.5 * point[0] + 1.5) / len(self._vectors))

    def fit(self, point: np.ndarray) -> KernelLayer:
        """The smooth SVM at a point of the search: the cost, then the kernel's settings."""
        kernel = kernel_at(self._kernel, point[1:], self._vectors)
        weights, intercept = solve_smooth(
            finish(kernel, self._pairs), self._y, self.cost(point) * self._weight
        )
        return KernelLayer(kernel, self._vectors.T.copy(), weights[None], np.array([intercept]))

    def machine(self, point: np.ndarray) -> KernelMachine:
        return KernelMachine(self.front.scaling, [*self.front.layers, self.fit(point)])

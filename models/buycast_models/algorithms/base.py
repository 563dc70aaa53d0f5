"""What makes a yes/no method a scikit-learn classifier."""

from abc import ABC, abstractmethod
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from buycast_models.errors import DataError
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.parallel import one_blas_thread
from buycast_models.predictors.base import sigmoid
from buycast_models.tasks.base import Options

_MATRIX: dict[str, Any] = {"dtype": np.float64, "order": "C", "ensure_all_finite": "allow-nan"}
_LEAST_PER_CLASS = 2
# On fewer, BLAS's threads mostly wait, and they do so by spinning on the cores that a search needs.
_ROWS_FOR_BLAS_THREADS = 10_000


T = TypeVar("T")


@dataclass_transform(kw_only_default=True, eq_default=False)
def estimator(cls: type[T]) -> type[T]:
    """Make a class's annotated attributes the arguments that scikit-learn reads."""
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


@estimator
class YesNoClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A subclass defines `_fit`. One with options is an `@estimator` that lists them, with `_limits`.

    NaN is a gap. After `fit`, `predictor_` gives the log-odds of `classes_[1]`, and `details_` is what the
    method recorded, as JSON.
    """

    _limits: ClassVar[type[Options]] = Options
    random_state: Any = 0

    @abstractmethod
    def _fit(self, examples: Examples, options: Any, seed: int) -> Fitted:
        """The method itself. It changes nothing on `self`, and `examples.y` holds the integers 0 and 1."""

    def _cut(self, y: np.ndarray) -> float:
        """The log-odds above which `predict` says yes."""
        return 0.0

    def fit_examples(self, examples: Examples) -> Fitted:
        """Fit on weighted rows and leave the estimator untouched, so that folds can share it.

        `fit` takes no `sample_weight`, because scikit-learn's means copies of a row, and these weights mark
        a sample of a larger population.
        """
        options = self._limits.model_validate(self, from_attributes=True)
        seed = check_random_state(self.random_state).randint(2**31)
        y = examples.y.astype(np.int64)
        if (rarer := np.bincount(y, minlength=2).min()) < _LEAST_PER_CLASS:
            raise DataError(
                f"one class has {rarer} of the {len(y)} rows and needs {_LEAST_PER_CLASS}; add rows of it"
            )
        return self._fit(Examples(examples.x, y, examples.weight.astype(np.float64)), options, seed)

    def fit(self, X: Any, y: Any) -> Self:
        x, y = validate_data(self, X, y, **_MATRIX)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise DataError(
                f"Only binary classification is supported. y has {len(self.classes_)} classes; merge them"
            )
        # Folds are drawn by position, so the rows are put in an order of their own first.
        rows = np.column_stack([x, y])
        order = np.argsort(rows.view(f"V{rows[0].nbytes}").ravel())
        with one_blas_thread() if len(y) < _ROWS_FOR_BLAS_THREADS else nullcontext():
            self.predictor_, self.details_ = self.fit_examples(Examples(x, y, np.ones(len(y))).take(order))
        self.cut_ = self._cut(y)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return self._margin(X) - self.cut_

    def predict_proba(self, X: Any) -> np.ndarray:
        probability = sigmoid(self._margin(X))
        return np.column_stack([1 - probability, probability])

    def predict(self, X: Any) -> np.ndarray:
        chosen = self.decision_function(X) > 0
        return self.classes_[chosen.astype(int)]

    def _margin(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.margin(validate_data(self, X, reset=False, **_MATRIX))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

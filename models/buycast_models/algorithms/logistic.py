"""Regularised logistic regression, for two classes or more."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.linear import Linear


def fit_logistic(examples: Examples, penalty: float = 10.0) -> Fitted:
    """Fit on standardised columns. A gap takes its column's mean."""
    x, present = examples.x, ~np.isnan(examples.x)
    fill = np.nansum(x, axis=0) / np.maximum(present.sum(axis=0), 1)
    x = np.where(present, x, fill)
    low, high = x.min(axis=0), x.max(axis=0)
    spread = x.std(axis=0)
    scale = np.where((high > low) & (spread > 0), spread, 1.0)
    x -= fill
    x /= scale
    solver = "newton-cholesky" if x.shape[1] <= 300 and examples.y.max() <= 1 else "lbfgs"
    model = LogisticRegression(C=1 / penalty, solver=solver, max_iter=1000)
    model.fit(x, examples.y, sample_weight=examples.weight)
    weights = np.ascontiguousarray(model.coef_ / scale)
    return Linear(weights, model.intercept_ - weights @ fill, fill, low, high), {}

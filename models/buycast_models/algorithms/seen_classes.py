"""Fit a classifier on examples that may lack some of the classes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.some_classes import SomeClasses


def fit_seen_classes(fit: Callable[[Examples], Fitted], size: int, examples: Examples) -> Fitted:
    """`fit` gets labels 0 to k - 1, of which there must be two. An unseen class counts as half an example."""
    seen, y = np.unique(examples.y, return_inverse=True)
    predictor, details = fit(replace(examples, y=y))
    return SomeClasses(predictor, seen, size, float(np.log(0.5 / len(y)))), details

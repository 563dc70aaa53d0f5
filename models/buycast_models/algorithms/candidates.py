"""A named method as a candidate.

Each is a scikit-learn classifier whose `fit(X, y, sample_weight=None)` accepts NaN and leaves `predictor_`,
which gives calibrated log-odds, and `details_`, JSON in which a "feature" is a column's position.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Candidate, Fitted
from buycast_models.tasks.base import Algorithm


def estimator_candidate(name: str, algorithm: Algorithm, options: Mapping[str, Any], seed: int) -> Candidate:
    return Candidate(name, partial(_fit, algorithm, dict(options), seed))


def name_features(details: Any, names: Sequence[str]) -> Any:
    """A copy of a method's details with the columns' names in place of their positions.

    >>> name_features({"screening": [{"feature": 1, "kept": True}]}, ["games", "travel"])
    {'screening': [{'feature': 'travel', 'kept': True}]}
    """
    if isinstance(details, list):
        return [name_features(item, names) for item in details]
    if isinstance(details, dict):
        return {
            key: names[item] if key == "feature" and isinstance(item, int) else name_features(item, names)
            for key, item in details.items()
        }
    return details


def _fit(algorithm: Algorithm, options: dict[str, Any], seed: int, examples: Examples) -> Fitted:
    weight = None if (examples.weight == 1).all() else examples.weight
    estimator = algorithm.build(options, seed).fit(examples.x, examples.y, sample_weight=weight)
    return estimator.predictor_, estimator.details_

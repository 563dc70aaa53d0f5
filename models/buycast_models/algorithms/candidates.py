"""A named method as a candidate. In the details that it records, a "feature" is a column's position."""

from collections.abc import Mapping, Sequence
from typing import Any

from buycast_models.evaluation.selection import Candidate
from buycast_models.tasks.base import Algorithm


def estimator_candidate(name: str, algorithm: Algorithm, options: Mapping[str, Any], seed: int) -> Candidate:
    return Candidate(name, algorithm.build(options, seed).fit_examples)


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

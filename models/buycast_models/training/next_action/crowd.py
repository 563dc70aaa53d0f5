"""What all visitors were known to do on each item, category and brand, at each moment."""

from collections.abc import Iterator, Sequence

import numpy as np

from buycast_models.features.next_action.actions import VISIT_GAP
from buycast_models.features.next_action.columns import CLASSES, CROWD_FIELDS
from buycast_models.training.next_action.steps import Steps

# Added to the steps taken and to those expected, so that a rarely seen item says little.
_CROWD_PRIOR = 8.0
_LEAST_CROWD = 3


def crowd_tables(
    steps: Steps, usual: np.ndarray, ticks: Sequence[int]
) -> Iterator[tuple[list[np.ndarray], list[np.ndarray]]]:
    """For each tick, the codes and lifts of `VisitFeatures`, from the outcomes known by then."""
    fields = [np.unique(steps.field(name), return_inverse=True) for name in CROWD_FIELDS]
    kind = steps.kind
    for tick in ticks:
        known = len(steps.between(None, tick - VISIT_GAP))
        tables = [
            _lifts(codes, index[:known], kind[:known], steps.y[:known], usual) for codes, index in fields
        ]
        yield [codes for codes, _ in tables], [lifts for _, lifts in tables]


def _lifts(
    codes: np.ndarray, index: np.ndarray, kind: np.ndarray, y: np.ndarray, usual: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    kept = (np.bincount(index, minlength=len(codes)) >= _LEAST_CROWD) & (codes != 0)
    lifts = np.zeros((kept.sum() + 1, CLASSES), np.float32)
    for step in range(CLASSES):
        taken, expected = (np.bincount(index, w, len(codes))[kept] for w in (y == step, usual[kind, step]))
        lifts[:-1, step] = np.log((taken + _CROWD_PRIOR) / (expected + _CROWD_PRIOR))
    return codes[kept], lifts

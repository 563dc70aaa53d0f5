"""The steps that next_action learns from, and what was known of the crowd before each of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from buycast_models.events.histories import Subjects
from buycast_models.events.records import OTHER
from buycast_models.features.next_action.actions import NO_ACTION, VISIT_GAP, next_actions
from buycast_models.features.next_action.columns import CLASSES, CROWD_FIELDS, KINDS
from buycast_models.features.next_action.vector import VisitFeatures
from buycast_models.training.next_action.sample import Sample

# Added to the steps taken and to those expected, so that a rarely seen item says little.
_CROWD_PRIOR = 8.0
_LEAST_CROWD = 3
_BATCH = 1000


@dataclass(frozen=True)
class Steps:
    """Events that have a label, by time. Of the events of one moment, only the last can have one."""

    histories: Sample
    event: np.ndarray  # positions in `histories.events`
    time: np.ndarray
    y: np.ndarray

    @classmethod
    def of(cls, histories: Sample, last_time: int) -> Self:
        labels, time = next_actions(histories, last_time), histories.events["time"]
        event = np.flatnonzero(labels != NO_ACTION)
        event = event[np.argsort(time[event], kind="stable")]
        return cls(histories, event, time[event], labels[event])

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray | slice) -> "Steps":
        return Steps(self.histories, self.event[rows], self.time[rows], self.y[rows])

    def between(self, after: int | None, until: int | None) -> "Steps":
        start, end = (None if t is None else self.time.searchsorted(t, "right") for t in (after, until))
        return self.take(slice(start, end))

    def at_most(self, count: int) -> "Steps":
        """Spread evenly over the steps."""
        return self if len(self) <= count else self.take(np.arange(count) * len(self) // count)

    def field(self, name: str) -> np.ndarray:
        return self.histories.events[name][self.event]

    @property
    def kind(self) -> np.ndarray:
        return np.minimum(self.field("kind"), OTHER)

    def batches(self) -> Iterator[Subjects]:
        """The visitors as they took the steps, in order."""
        for start in range(0, max(len(self), 1), _BATCH):
            yield self.histories.as_seen(self.event[start : start + _BATCH])

    def features(self, features: VisitFeatures) -> np.ndarray:
        return np.vstack([features.of(subjects) for subjects in self.batches()])

    def markov_chain(self) -> np.ndarray:
        return markov_chain(self.kind, self.y)


def class_shares(y: np.ndarray) -> np.ndarray:
    counts = np.bincount(y, minlength=CLASSES) + 0.5
    return counts / counts.sum()


def markov_chain(kind: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The share of each class after each kind of event."""
    counts = np.bincount(kind * CLASSES + y, minlength=KINDS * CLASSES).reshape(KINDS, CLASSES)
    smoothed = counts + 5 * class_shares(y)
    return smoothed / smoothed.sum(axis=1, keepdims=True)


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

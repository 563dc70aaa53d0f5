"""The steps that next_action learns from: events, each with the action that followed it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from buycast_models.events.histories import Subjects
from buycast_models.events.records import OTHER
from buycast_models.features.next_action.actions import NO_ACTION, next_actions
from buycast_models.features.next_action.columns import CLASSES, KINDS
from buycast_models.features.next_action.vector import VisitFeatures
from buycast_models.training.next_action.sample import Sample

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

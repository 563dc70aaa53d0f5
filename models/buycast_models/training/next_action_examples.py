"""The steps that next_action learns from, and what was known of the crowd before each of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.log import EventLog
from buycast_models.events.records import EVENT, OTHER
from buycast_models.features.actions import NO_ACTION, VISIT_GAP, next_actions
from buycast_models.features.visit_columns import CLASSES, CROWD_FIELDS, KINDS

# A larger log is represented by a fair sample of its visitors, and none of them may crowd out the rest.
MOST_EVENTS = 3_000_000
MOST_EVENTS_EACH = 100_000
# Added to the steps taken and to those expected, so that a rarely seen item says little.
_CROWD_PRIOR = 8.0
_LEAST_CROWD = 3


def sample_visitors(log: EventLog) -> Histories:
    """Histories in the order of their codes, which are hashes, until they hold MOST_EVENTS events."""
    parts = [Histories(np.empty(0, np.int64), np.zeros(1, np.int64), np.empty(0, EVENT))]
    for start in range(0, len(log.partitions), 2):
        parts += replace(log, partitions=log.partitions[start : start + 2]).map(_latest_events)
        if sum(len(part.events) for part in parts) >= MOST_EVENTS:
            break
    offsets = np.append(0, np.concatenate([np.diff(part.offsets) for part in parts]).cumsum())
    offsets = offsets[offsets <= MOST_EVENTS]
    customers = np.concatenate([part.customers for part in parts])[: len(offsets) - 1]
    return Histories(customers, offsets, np.concatenate([part.events for part in parts])[: offsets[-1]])


def _latest_events(histories: Histories) -> Histories:
    lengths = np.minimum(np.diff(histories.offsets), MOST_EVENTS_EACH)
    kept = np.arange(len(histories.events)) >= (histories.offsets[1:] - lengths)[histories.owners]
    return Histories(histories.customers, np.append(0, lengths.cumsum()), histories.events[kept])


@dataclass(frozen=True)
class Steps:
    """Events that have a label, by time. Of the events of one moment, only the last can have one."""

    histories: Histories
    event: np.ndarray  # positions in `histories.events`
    time: np.ndarray
    y: np.ndarray

    @classmethod
    def of(cls, histories: Histories, last_time: int) -> Self:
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

    @property
    def subjects(self) -> Subjects:
        return Subjects(
            self.histories, self.histories.offsets.searchsorted(self.event, "right") - 1, self.time
        )

    def class_shares(self) -> np.ndarray:
        counts = np.bincount(self.y, minlength=CLASSES) + 0.5
        return counts / counts.sum()

    def markov_chain(self) -> np.ndarray:
        """The share of each class after each kind of event."""
        counts = np.bincount(self.kind * CLASSES + self.y, minlength=KINDS * CLASSES).reshape(KINDS, CLASSES)
        smoothed = counts + 5 * self.class_shares()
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

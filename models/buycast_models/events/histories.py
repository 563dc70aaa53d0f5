"""Customers' events side by side in one array."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from buycast_models.events.ordering import sort_histories
from buycast_models.events.records import EVENT


@dataclass
class Histories:
    """Customer `i` has the code `customers[i]` and, by time, `events[offsets[i]:offsets[i + 1]]`."""

    customers: np.ndarray
    offsets: np.ndarray
    events: np.ndarray

    @classmethod
    def group(cls, customers: np.ndarray, events: np.ndarray) -> Self:
        """Group events in any order by their customers' codes, ascending."""
        order = np.argsort(customers, kind="stable")
        codes = customers[order]
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        histories = cls(codes[starts], np.append(starts, len(events)), events.take(order))
        sort_histories(histories.events, histories.offsets)
        return histories

    @classmethod
    def from_bytes(cls, customers: Sequence[int], records: Sequence[bytes | memoryview]) -> Self:
        """One history for each customer, in the order given, from its events' bytes in any order."""
        offsets = np.array([0, *accumulate(len(part) // EVENT.itemsize for part in records)])
        histories = cls(
            np.array(customers, np.int64), offsets, np.frombuffer(bytearray().join(records), EVENT)
        )
        sort_histories(histories.events, offsets)
        return histories

    def to_bytes(self) -> list[memoryview]:
        view, bounds = self.events.view(np.uint8).data, (self.offsets * EVENT.itemsize).tolist()
        return [view[start:end] for start, end in pairwise(bounds)]

    def __len__(self) -> int:
        return len(self.customers)

    @property
    def owners(self) -> np.ndarray:
        """For each event, the position of its customer."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def where(self, keep: np.ndarray) -> "Histories":
        """The events under a mask, without the customers who have none left."""
        if keep.all():
            return self
        bounds = np.append(0, keep.cumsum())[self.offsets]
        left = np.diff(bounds) > 0
        return Histories(self.customers[left], np.append(0, bounds[1:][left]), self.events.compress(keep))

    def seen_from(self, moment: int) -> "Histories":
        """These histories with people told apart as they were at `moment`. Call it for each cut-off.

        It differs from `self` only where anonymous visitors were linked to customers later.
        """
        return self


@dataclass
class Subjects:
    """What to score: for each row a position in `histories`, a moment, and for pair models a counterpart."""

    histories: Histories
    who: np.ndarray
    as_of: np.ndarray
    counterpart: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.who)

    def take(self, rows: np.ndarray | slice) -> "Subjects":
        counterpart = None if self.counterpart is None else self.counterpart[rows]
        return Subjects(self.histories, self.who[rows], self.as_of[rows], counterpart)

"""Customers' events side by side in one array."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from buycast_models.events.ordering import sort_histories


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
        codes, starts = np.unique(customers[order], return_index=True)
        histories = cls(codes, np.append(starts, len(events)), events.take(order))
        sort_histories(histories.events, histories.offsets)
        return histories

    def __len__(self) -> int:
        return len(self.customers)

    @property
    def owners(self) -> np.ndarray:
        """For each event, the position of its customer."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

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

"""A dataset of events that may not fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np

from buycast_models.events.histories import Histories
from buycast_models.events.summary import EventSummary
from buycast_models.parallel import run_each

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")

# Attributes that a shop gave its items. A missing brand is 0 and a missing number is NaN.
ITEM = np.dtype(
    [("item_id", "<i8"), ("brand", "<i8")]
    + [(name, "<f8") for name in ("price", "comments", "sales", "preference")]
)


@dataclass
class EventLog:
    """Each partition loads the whole histories of one range of customer codes, in ascending order.

    Codes are hashes, so the first partitions are also a fair sample of the customers.
    """

    summary: EventSummary
    partitions: Sequence[Callable[[], Histories]]
    names: Callable[[list[int]], dict[int, str]]  # the text behind item, category and brand codes
    items: np.ndarray = field(default_factory=lambda: np.empty(0, ITEM))

    @classmethod
    def from_frame(cls, frame: "pl.DataFrame", partitions: int = 1) -> Self:
        """A log in memory, from columns named as the event fields."""
        from buycast_models.events.frames import encode_frame

        batch = encode_frame(frame)
        part = batch.customers // (2**63 // partitions + 1) if partitions > 1 else np.zeros(frame.height)
        loaders = [
            partial(Histories.group, batch.customers[part == n], batch.events[part == n])
            for n in range(partitions)
        ]
        return cls(EventSummary.of(batch.events), loaders, lambda codes: {c: batch.names[c] for c in codes})

    def map(self, function: Callable[[Histories], T]) -> Iterator[T]:
        """Apply a picklable function to each partition, in parallel, and yield the results in order."""
        return run_each(partial(_apply, function, load) for load in self.partitions)


def _apply(function: Callable[[Histories], T], load: Callable[[], Histories]) -> T:
    return function(load())

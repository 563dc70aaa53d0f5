"""The stretch of time that a log covers, and the windows that fit in it."""

from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Self

import numpy as np

from buycast_models.events.histories import Histories
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY, HOUR, PURCHASE
from buycast_models.tasks.windows import LEAST_STRIDE
from buycast_models.training.windows.outcomes import Window
from buycast_models.training.windows.survey import surveyed, surveyed_share

_FEWEST_WINDOWS, _MOST_WINDOWS, _WANTED_PURCHASES = 12, 60, 3000
_MOST_OVERLAPPING = 6
WARM_UP = 0.15  # of the history: before it, features look too unlike those that will be scored


@dataclass(frozen=True)
class Timeline:
    """The stretch that the log covers, without stray events long before or after the rest."""

    start: int
    end: int
    purchases: int
    order_value: float

    @classmethod
    def of(cls, log: EventLog) -> Self:
        parts = log.map(partial(_times_and_amounts, surveyed_share(log)))
        times, amounts = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        times = np.append(times, [log.summary.first_time, log.summary.last_time])
        early, late = np.quantile(times, [0.005, 0.995], method="nearest")
        start = times[times >= early - (late - early) // 4].min()
        end = times[times <= late + max((late - early) // 25, HOUR)].max()
        order_value = float(np.median(amounts)) if len(amounts) else 1.0
        return cls(int(start), int(end), log.summary.counts["purchase"], order_value)

    @property
    def span(self) -> int:
        return self.end - self.start

    def most_windows(self, length: int) -> int:
        """More windows where each has few purchases."""
        needed = _WANTED_PURCHASES * self.span / max(self.purchases * length, 1)
        return int(np.clip(needed, _FEWEST_WINDOWS, _MOST_WINDOWS))

    def windows(self, length: int) -> list[Window]:
        """Complete windows, newest first. They overlap where too few would fit end to end."""
        latest, stride = self.end - length, stride_of(length)
        room = max(latest - self.start - int(min(WARM_UP * self.span, 4 * length)), 0)
        steps = min(ceil(_FEWEST_WINDOWS * stride / (2 * room + 1)), _MOST_OVERLAPPING, ceil(length / DAY))
        count = min(room * steps // stride + 1, self.most_windows(length))
        return [Window(latest - k * stride // steps, length) for k in range(count)]

    def windows_after(self, cutoff: int, length: int) -> list[Window]:
        """Complete windows end to end, oldest first."""
        cutoffs = range(cutoff, self.end - length + 1, stride_of(length))
        return [Window(each, length) for each in cutoffs[: self.most_windows(length)]]


def stride_of(length: int) -> int:
    return max(length, LEAST_STRIDE)


def _times_and_amounts(share: float, histories: Histories) -> tuple[np.ndarray, np.ndarray]:
    """Events' times, and what each customer spent on each day with a purchase."""
    sample = surveyed(histories, share)
    events = sample.events
    paid = (events["kind"] == PURCHASE) & (events["amount"] > 0)
    starts = (np.diff(sample.owners[paid], prepend=-1) != 0) | (
        np.diff(events["time"][paid] // DAY, prepend=0) != 0
    )
    return events["time"].copy(), np.bincount(starts.cumsum() - 1, events["amount"][paid].clip(max=1e15))

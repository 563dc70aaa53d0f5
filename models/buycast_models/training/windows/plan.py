"""Where the history is cut, and which windows train, validate and test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Self

import numpy as np

from buycast_models.errors import DataError
from buycast_models.events.histories import Histories
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY, HOUR, PURCHASE
from buycast_models.tasks.windows import LEAST_STRIDE, PARTS, shortest_horizon
from buycast_models.training.windows.outcomes import Question, Window
from buycast_models.training.windows.survey import Census, surveyed, surveyed_share, take_census

_LEAST_OF_A_CLASS = 5
_TEST_POSITIVES, _VALIDATION_POSITIVES = 30, 300
_FEWEST_WINDOWS, _MOST_WINDOWS, _WANTED_PURCHASES = 12, 60, 3000
_MOST_OVERLAPPING = 6
_WARM_UP = 0.15  # of the history: before it, features look too unlike those that will be scored
_LONGEST = (1 - _WARM_UP) / 3.05  # the share of the history that each role's labels can have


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
        latest, stride = self.end - length, _stride(length)
        room = max(latest - self.start - int(min(_WARM_UP * self.span, 4 * length)), 0)
        steps = min(ceil(_FEWEST_WINDOWS * stride / (2 * room + 1)), _MOST_OVERLAPPING, ceil(length / DAY))
        count = min(room * steps // stride + 1, self.most_windows(length))
        return [Window(latest - k * stride // steps, length) for k in range(count)]

    def windows_after(self, cutoff: int, length: int) -> list[Window]:
        """Complete windows end to end, oldest first."""
        cutoffs = range(cutoff, self.end - length + 1, _stride(length))
        return [Window(each, length) for each in cutoffs[: self.most_windows(length)]]


@dataclass(frozen=True)
class Plan:
    """Each list is newest first. No window of `training` overlaps a later one of the others."""

    everything: list[Census]
    validation: list[Census]
    test: list[Census]
    present: Census  # of those asked about at the end of the log

    @property
    def training(self) -> list[Census]:
        return self.before(self.validation)

    @property
    def length(self) -> int:
        return self.test[0].window.length

    def before(self, held: Sequence[Census]) -> list[Census]:
        return [census for census in self.everything if census.window.end <= held[-1].window.cutoff]

    def warnings(self, timeline: Timeline, log: EventLog, horizon: int) -> list[str]:
        found = []
        if self.length < horizon:
            found.append(
                f"{round(timeline.span / DAY, 1):g} days of history are too few to validate on "
                f"{horizon / DAY:g} days, so the metrics are for {self.length / DAY:.3g} days and the "
                "probabilities are extrapolated"
            )
        if (positives := sum(census.positives for census in self.test)) < _TEST_POSITIVES:
            found.append(f"the test had only {positives:.0f} positive examples, so the metrics are rough")
        if (ignored := log.summary.last_time - timeline.end) > DAY:
            found.append(
                f"the last {ignored / DAY:.0f} days hold hardly any events, and were not learnt from"
            )
        return found


def make_plan(log: EventLog, timeline: Timeline, question: Question, horizon: int) -> Plan:
    """A plan on the longest windows, up to the horizon, that leave examples enough for each role."""
    shortest = shortest_horizon(log.summary)
    longest = horizon if horizon <= _LONGEST * timeline.span else timeline.span // PARTS
    lengths = [longest if longest == horizon else _whole(longest), _whole(longest // 2), _whole(longest // 4)]
    found = np.zeros((3, 2))
    for length in (length for length in lengths if length >= shortest):
        present, *everything = take_census(
            log, question, [Window(timeline.end, 0), *timeline.windows(length)]
        )
        plan = Plan(everything, *_hold_out(everything), present)
        roles = (plan.training if plan.validation else [], plan.validation, plan.test)
        counts = np.array([sum((census.counts[0] for census in role), np.zeros(2)) for role in roles])
        if counts.min() >= _LEAST_OF_A_CLASS:
            return plan
        found = max(found, counts, key=lambda each: (each.min(), each.sum()))
    negatives, positives = (", ".join(f"{count:.0f}" for count in column) for column in found.T)
    raise DataError(
        f"in {round(timeline.span / DAY, 1):g} days of history, the windows for training, validation and "
        f"the test hold {positives} positive examples and {negatives} negative ones, and each needs "
        f"{_LEAST_OF_A_CLASS} of both; upload a longer history or more customers, or change horizon_days"
    )


def enough_to_test(oldest_first: Sequence[Census]) -> list[Census]:
    """The first windows, as many as a measurement needs."""
    return _leading(oldest_first, _TEST_POSITIVES, len(oldest_first))


def latest(censuses: Sequence[Census]) -> list[Census]:
    """The newest windows end to end, as many as show the present rate."""
    apart = _end_to_end(censuses)
    return _leading(apart, _VALIDATION_POSITIVES, len(apart) // 2)


def _hold_out(everything: list[Census]) -> tuple[list[Census], list[Census]]:
    apart = _end_to_end(everything)
    test = _leading(apart, _TEST_POSITIVES, len(apart) // 3)
    validation = _leading(apart[len(test) :], _VALIDATION_POSITIVES, len(apart) // 4)
    return validation, enough_to_test(test[::-1])[::-1]


def _end_to_end(censuses: Sequence[Census]) -> list[Census]:
    return [
        c for c in censuses if (censuses[0].window.cutoff - c.window.cutoff) % _stride(c.window.length) == 0
    ]


def _leading(censuses: Sequence[Census], positives: int, most: int) -> list[Census]:
    reached = int(np.searchsorted(np.cumsum([census.positives for census in censuses]), positives)) + 1
    return list(censuses[: max(min(reached, most), 1)])


def _stride(length: int) -> int:
    return max(length, LEAST_STRIDE)


def _whole(length: int) -> int:
    return length // DAY * DAY or length


def _times_and_amounts(share: float, histories: Histories) -> tuple[np.ndarray, np.ndarray]:
    """Events' times, and what each customer spent on each day with a purchase."""
    sample = surveyed(histories, share)
    events = sample.events
    paid = (events["kind"] == PURCHASE) & (events["amount"] > 0)
    starts = (np.diff(sample.owners[paid], prepend=-1) != 0) | (
        np.diff(events["time"][paid] // DAY, prepend=0) != 0
    )
    return events["time"].copy(), np.bincount(starts.cumsum() - 1, events["amount"][paid].clip(max=1e15))

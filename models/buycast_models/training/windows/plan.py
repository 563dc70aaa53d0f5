"""Which windows train, validate and test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from buycast_models.errors import DataError
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.tasks.windows import PARTS, shortest_horizon
from buycast_models.training.windows.outcomes import Question, Window
from buycast_models.training.windows.survey import Census, take_census
from buycast_models.training.windows.timeline import WARM_UP, Timeline, stride_of

_LEAST_OF_A_CLASS = 5
_TEST_POSITIVES, _VALIDATION_POSITIVES = 30, 300
_LONGEST = (1 - WARM_UP) / 3.05  # the share of the history that each role's labels can have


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
        c for c in censuses if (censuses[0].window.cutoff - c.window.cutoff) % stride_of(c.window.length) == 0
    ]


def _leading(censuses: Sequence[Census], positives: int, most: int) -> list[Census]:
    reached = int(np.searchsorted(np.cumsum([census.positives for census in censuses]), positives)) + 1
    return list(censuses[: max(min(reached, most), 1)])


def _whole(length: int) -> int:
    return length // DAY * DAY or length

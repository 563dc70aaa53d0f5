"""A first look at each window: how many examples it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from buycast_models.events.histories import Histories
from buycast_models.events.log import EventLog
from buycast_models.training.windows.outcomes import Outcomes, Question, Window, top_bar

# A larger log is surveyed on the customers with the lowest codes, who are a fair sample.
_EVENTS_SURVEYED = 3_000_000


@dataclass(frozen=True)
class Census:
    window: Window
    bar: float  # a result above this is positive
    # Estimated numbers of subjects: those asked about, and the others, each as (negative, positive).
    counts: np.ndarray
    customers: float

    @property
    def positives(self) -> float:
        return self.counts[0, 1]


def surveyed_share(log: EventLog) -> float:
    return min(1.0, _EVENTS_SURVEYED / log.summary.rows)


def surveyed(histories: Histories, share: float) -> Histories:
    return histories.where(np.repeat(histories.customers / 2**63 <= share, np.diff(histories.offsets)))


def take_census(log: EventLog, question: Question, windows: Sequence[Window]) -> list[Census]:
    share, found = surveyed_share(log), []
    for window, *parts in zip(windows, *log.map(partial(_count, question, windows, share)), strict=True):
        sizes, customers, asked, others = zip(*parts, strict=True)
        totals, results = np.sum(sizes, axis=0), (np.concatenate(asked), np.concatenate(others))
        bar = top_bar(results[0], totals[0], question.top_share) if question.top_share else 0.0
        positives = np.array([np.count_nonzero(result > bar) for result in results])
        counts = np.column_stack([totals - positives, positives])
        found.append(Census(window, bar, counts / share, sum(customers) / share))
    return found


def _count(question: Question, windows: Sequence[Window], share: float, histories: Histories) -> list[tuple]:
    counts = []
    for window in windows:
        outcomes = Outcomes.of(surveyed(histories.seen_from(window.cutoff), share), question, window)
        results = [outcomes.result[outcomes.asked], outcomes.result[~outcomes.asked]]
        customers = len(np.unique(outcomes.subjects.who))
        counts.append(([len(r) for r in results], customers, *(r[r > 0] for r in results)))
    return counts

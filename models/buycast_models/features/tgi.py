"""The target group index (TGI): a group's share of a category over the population's share, times 100.

A customer's shares are those of their events that name a category, refunds apart.
"""

from functools import cached_property, partial

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.errors import DataError
from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.log import EventLog
from buycast_models.events.records import REFUND
from buycast_models.events.summary import EventSummary
from buycast_models.features.codes import position, sum_by_code

# A history counts as if it also held this many events of the population, which draws thin ones to 100.
SMOOTHING = 10.0


def tgi(counts: np.ndarray, totals: np.ndarray, shares: np.ndarray, smoothing: float) -> np.ndarray:
    return 100 * (counts / shares + smoothing) / (totals[:, None] + smoothing)


def audience_tgi(counts: np.ndarray, smoothing: float = 0.0) -> np.ndarray:
    """TGI from counts of shape (audiences, categories), against their sum. Where nothing is known it is 100.

    >>> audience_tgi(np.array([[30, 10], [10, 30]])).tolist()
    [[150.0, 50.0], [50.0, 150.0]]
    """
    if faults := np.count_nonzero(~(np.isfinite(counts) & (counts >= 0))):
        raise DataError(f"{faults} counts are missing or negative; give each as a number of 0 or more")
    with np.errstate(invalid="ignore"):
        index = tgi(counts, counts.sum(axis=1), counts.sum(axis=0) / counts.sum(), smoothing)
    return np.where(np.isnan(index), 100.0, index)


def category_field(summary: EventSummary) -> str | None:
    """The field that preferences are read from."""
    return next((field for field in ("category", "brand") if summary.counts.get(field)), None)


def count_categories(field: str, as_of: int, histories: Histories) -> tuple[np.ndarray, np.ndarray]:
    events = histories.events
    counted = (events["time"] <= as_of) & (events["kind"] != REFUND) & (events[field] != 0)
    return np.unique(events[field][counted], return_counts=True)


@stored("preferences")
class Preferences:
    """The population's commonest categories, commonest first, and each one's share of its events."""

    field: str
    codes: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, log: EventLog, as_of: int, most: int) -> "Preferences":
        field = category_field(log.summary)
        if field is None:
            raise DataError("TGI needs events with a category or a brand and none has one; add that column")
        return cls.among(field, *sum_by_code(log.map(partial(count_categories, field, as_of))), most)

    @classmethod
    def among(cls, field: str, codes: np.ndarray, counts: np.ndarray, most: int) -> "Preferences":
        top = np.argsort(-counts, kind="stable")[:most]
        return cls(field, codes[top], counts[top] / counts.sum())

    def tgi(self, subjects: Subjects) -> np.ndarray:
        """A row for each subject and a column for each of `codes`."""
        events, offsets = subjects.histories.events, subjects.histories.offsets
        counts = _count(events, offsets, subjects.who, subjects.as_of, self.field == "brand", *self._sorted)
        return tgi(counts[:, :-1], counts[:, -1], self.shares, SMOOTHING)

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        return np.sort(self.codes), np.argsort(self.codes)


@kernel
def _count(
    events: np.ndarray,
    offsets: np.ndarray,
    who: np.ndarray,
    as_of: np.ndarray,
    by_brand: bool,
    codes: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    """Events in each category, and last in all."""
    counts = np.zeros((len(who), len(codes) + 1))
    for row in range(len(who)):
        for event in events[offsets[who[row]] : offsets[who[row] + 1]]:
            if event["time"] > as_of[row]:
                break
            code = event["brand"] if by_brand else event["category"]
            if code and event["kind"] != REFUND:
                counts[row, -1] += 1
                place = position(codes, code)
                if place >= 0:
                    counts[row, columns[place]] += 1
    return counts

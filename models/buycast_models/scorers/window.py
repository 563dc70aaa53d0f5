"""A forecast of what a customer, or a pair, does in the window after a moment."""

from functools import partial
from typing import Any

import numpy as np

from buycast_models.artifact import stored
from buycast_models.events.histories import Histories, Subjects
from buycast_models.features.subjects import qualifying, subjects_among
from buycast_models.features.windows.vector import COUNTERPART, SEEN, WindowFeatures
from buycast_models.features.windows.words import describe
from buycast_models.scorers.base import HistoryModel
from buycast_models.scorers.decisions import Scores
from buycast_models.scorers.head import Head, reason

_ROWS_AT_ONCE = 8192
_POPULAR = 50


@stored("window_model")
class WindowModel(HistoryModel):
    features: WindowFeatures
    head: Head
    buyers_only: bool
    # The text behind the codes of the TGI columns.
    categories: list[str]

    def __post_init__(self) -> None:
        self.per = self.features.per

    def score(self, subjects: Subjects, reasons: int = 0) -> Scores:
        scores = self.head.decision.scores(self.margin(subjects))
        if reasons:
            scores["reasons"] = [each for part in _parts(subjects) for each in self._reasons(part, reasons)]
        return scores

    def margin(self, subjects: Subjects) -> np.ndarray:
        if len(subjects) <= _ROWS_AT_ONCE:
            return self.head.predictor.margin(self.features.matrix(subjects))
        return np.concatenate([self.margin(part) for part in _parts(subjects)])

    def everyone(self, histories: Histories, as_of: int) -> Subjects:
        chosen = qualifying(histories.events, as_of, self.buyers_only)
        return subjects_among(histories, chosen, self.per, as_of)[0]

    def drift(self, subjects: Subjects) -> dict[str, Any]:
        return self.head.drift(self.features.matrix(subjects))

    def suggest(self, subjects: Subjects, count: int) -> list[list[tuple[int, float]]]:
        """Ranks the customer's own counterparts and the best sellers."""
        if self.per is None:
            return super().suggest(subjects, count)
        popular, histories, ranked = self._best_sellers(max(count, _POPULAR)), subjects.histories, []
        for who, as_of in zip(subjects.who.tolist(), subjects.as_of.tolist(), strict=True):
            events = histories.events[histories.offsets[who] : histories.offsets[who + 1]]
            codes = np.union1d(events[self.per][events["time"] <= as_of], popular)
            codes = codes[codes != 0]
            margin = self.margin(
                Subjects(histories, np.full(len(codes), who), np.full(len(codes), as_of), codes)
            )
            probability = self.head.decision.scores(margin)["probability"]
            best = np.argsort(-margin, kind="stable")[:count]
            ranked.append(list(zip(codes[best].tolist(), probability[best].tolist(), strict=True)))
        return ranked

    def _best_sellers(self, count: int) -> np.ndarray:
        population = self.features.population
        orders = population.popularity[:-1, COUNTERPART.index("orders.medium")]
        return population.counterparts[np.argpartition(-orders, min(count, len(orders) - 1))[:count]]

    def _reasons(self, subjects: Subjects, count: int) -> list[list[dict[str, Any]]]:
        x = self.features.matrix(subjects)
        words = partial(describe, self.features, self.categories)
        found = self.head.reasons(x, count, lambda row, group: words(x[row], group))
        if self.per is None:
            predictor, typical = self.head.predictor, self.head.reference.typical[None]
            for row in np.flatnonzero(x[:, self.features.columns.index(SEEN)] == 0):
                effect = (predictor.margin(x[[row]]) - predictor.margin(typical)).item()
                found[row] = [reason("history", "no history, so scored as a new customer", effect)]
        return found


def _parts(subjects: Subjects) -> list[Subjects]:
    starts = range(0, len(subjects), _ROWS_AT_ONCE)
    return [subjects.take(slice(start, start + _ROWS_AT_ONCE)) for start in starts]

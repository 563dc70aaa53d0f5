from typing import Any

import numpy as np

from buycast_models.artifact import stored
from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.records import SECOND
from buycast_models.features.next_action import columns as at
from buycast_models.features.next_action.actions import VISIT_GAP
from buycast_models.features.next_action.items import NextItems
from buycast_models.features.next_action.vector import VisitFeatures
from buycast_models.features.next_action.words import describe
from buycast_models.features.subjects import subjects_among
from buycast_models.scorers.base import HistoryModel
from buycast_models.scorers.decisions import Scores
from buycast_models.scorers.head import Head

_DRIFT_EVENTS = 10_000


@stored("next_action")
class NextActionModel(HistoryModel):
    """What a visitor does first in the 30 minutes after `as_of`."""

    features: VisitFeatures
    head: Head
    next_items: NextItems

    @property
    def suggests(self) -> str:
        return "item_id"

    def score(self, subjects: Subjects, reasons: int = 0) -> Scores:
        x = self.features.of(subjects)
        scores = self.head.decision.scores(self.head.predictor.margin(x))
        scores["stage"] = [
            at.STAGES[int(stage) if idle <= VISIT_GAP / SECOND else at.ATTENTION]
            for idle, stage in zip(x[:, at.IDLE].tolist(), x[:, at.STAGE].tolist(), strict=True)
        ]
        if reasons:
            known = ~np.isnan(x[:, at.IDLE])
            rows = x[known]
            given = self.head.reasons(rows, reasons, lambda n, g: describe(rows[n], g)) if len(rows) else []
            each = iter(given)
            scores["reasons"] = [next(each) if has_events else [] for has_events in known]
        return scores

    def everyone(self, histories: Histories, as_of: int) -> Subjects:
        return subjects_among(histories, histories.events["time"] <= as_of, None, as_of)[0]

    def drift(self, subjects: Subjects) -> dict[str, Any]:
        """Measured at the subjects' latest events, because training too saw visitors as they acted."""
        histories = subjects.histories
        until = np.full(len(histories), np.iinfo(np.int64).min)
        np.maximum.at(until, subjects.who, subjects.as_of)
        owners, time = histories.owners, histories.events["time"]
        past = np.flatnonzero(time <= until[owners])
        latest = past[np.argsort(time[past], kind="stable")[-_DRIFT_EVENTS:]]
        return self.head.drift(self.features.of(Subjects(histories, owners[latest], time[latest])))

    def suggest(self, subjects: Subjects, count: int) -> list[list[tuple[int, float]]]:
        """Other items than the current one, each with its chance of being next if the visitor goes to one."""
        return self.next_items.likeliest(self.features.colony, subjects, count)

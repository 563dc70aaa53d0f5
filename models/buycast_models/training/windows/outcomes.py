"""What a yes/no task asks at a cut-off, and what happened in the window after it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.records import PURCHASE, REFUND
from buycast_models.features.subjects import qualifying, subjects_among
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Spec


@dataclass(frozen=True)
class Question:
    per: str | None
    buyers_only: bool
    top_share: float | None  # if given, the label is a rank by spend and not a purchase

    @classmethod
    def of(cls, spec: Spec) -> Self:
        per = None if spec.per == "customer" else spec.per
        return cls(per, task_named(spec.task).buyers_only, spec.top_share)


@dataclass(frozen=True)
class Window:
    """Features come from the events up to and at `cutoff`, and labels from those in (cutoff, end]."""

    cutoff: int
    length: int

    @property
    def end(self) -> int:
        return self.cutoff + self.length


@dataclass
class Outcomes:
    """Every subject of a known customer that has an event by the window's end, or a purchase within it."""

    subjects: Subjects
    asked: np.ndarray  # whether the task is about it
    result: np.ndarray  # its net spend in the window, or for the other tasks 1 if it bought

    @classmethod
    def of(cls, histories: Histories, question: Question, window: Window) -> Self:
        events, owners = histories.events, histories.owners
        time, kind = events["time"], events["kind"]
        past, bought = time <= window.cutoff, kind == PURCHASE
        paid = bought if question.top_share is None else bought | (kind == REFUND)
        labelling = paid & ~past & (time <= window.end)
        known = np.bincount(owners[past], minlength=len(histories)) > 0
        chosen = past | (labelling & known[owners])
        subjects, rows, index = subjects_among(histories, chosen, question.per, window.cutoff)
        asked = np.zeros(len(subjects), bool)
        asked[index[qualifying(events, window.cutoff, question.buyers_only)[rows]]] = True
        inside = labelling[rows]
        if question.top_share is None:
            return cls(subjects, asked, np.bincount(index[inside], minlength=len(subjects)).clip(max=1))
        amounts = np.nan_to_num(events["amount"][rows[inside]]).clip(-1e15, 1e15)
        return cls(subjects, asked, np.bincount(index[inside], amounts, len(subjects)).round(6))


def top_bar(spends: np.ndarray, customers: int, top_share: float) -> float:
    """The spend that the top share exceeds, given the spends above zero. Who spends nothing is never top.

    >>> top_bar(np.array([10.0, 20.0, 30.0]), customers=10, top_share=0.2)
    10.0
    """
    wanted = max(top_share * customers, 1)
    levels, counts = np.unique(spends, return_counts=True)
    above = len(spends) - np.append(0, counts.cumsum())[:-1]
    # Equal spends share a label, so take the bar that comes nearest to the share.
    return float(np.append(0, levels)[np.abs(above - wanted).argmin()]) if len(spends) else 0.0

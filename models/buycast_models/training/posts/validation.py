"""Hold posts out of the fits, so that choosing and testing use different ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from buycast_models.parallel import run_each
from buycast_models.tasks.spec import Progress
from buycast_models.training.posts.candidates import PostCandidate
from buycast_models.training.posts.rows import Posts
from buycast_models.training.tables.rows import PARTS
from buycast_models.training.tables.validation import NESTED, TEST_AND_FOLDS, TEST_AND_VALIDATION, Plan


def choose_plan(posts: Posts, named: bool) -> Plan:
    """The more posts, the less a further fit adds to the precision of the result."""
    work = sum(map(len, posts.texts)) * (len(posts.names) + 20)
    if named or len(posts.y) > 40_000 or work > 1e8:
        return TEST_AND_VALIDATION
    return NESTED if len(posts.y) <= 3000 and work <= 2e7 else TEST_AND_FOLDS


@dataclass(frozen=True)
class HeldOut:
    plan: Plan
    part: np.ndarray
    # For each of the plan's fits, each candidate's logits on the posts that it left out.
    fits: list[np.ndarray]

    def forecasts(
        self, parts: Sequence[int], unseen: Sequence[int] = ()
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """The posts of these parts, and each candidate's logits from fits that saw neither them nor `unseen`.

        A part that no such fit left out is passed over.
        """
        rows, logits = [], []
        for part in parts:
            if (fit := self.plan.fit_without(part, *unseen)) is not None:
                rows.append(np.flatnonzero(self.part == part))
                logits.append(self.fits[fit][:, self.part[np.isin(self.part, self.plan.fits[fit])] == part])
        return np.concatenate(rows), list(np.concatenate(logits, axis=1))


def hold_out(
    posts: Posts,
    candidates: Sequence[PostCandidate],
    readings: Sequence[Any],
    plan: Plan,
    seed: int,
    progress: Progress,
) -> HeldOut:
    part = posts.deal(PARTS, seed)
    calls = [
        partial(_fit_and_predict, candidate.fit, x, posts.y, len(posts.names), np.isin(part, left_out))
        for left_out in plan.fits
        for candidate, x in zip(candidates, readings, strict=True)
    ]
    logits = []
    for done, result in enumerate(run_each(calls), 1):
        logits.append(result)
        progress(done / len(calls), "comparing candidates")
    size = len(candidates)
    return HeldOut(plan, part, [np.array(logits[at : at + size]) for at in range(0, len(logits), size)])


def _fit_and_predict(fit: Any, x: Any, y: np.ndarray, classes: int, held: np.ndarray) -> np.ndarray:
    return fit(x[~held], y[~held], classes).margin(x[held]).astype(np.float32)

"""Which rows of a table are held out of which fit, so that choosing and testing use different ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from buycast_models.evaluation.examples import Examples, Fold
from buycast_models.evaluation.selection import Candidate, Selection, held_out_margins, select
from buycast_models.predictors.base import sigmoid
from buycast_models.tasks.spec import Progress, Spec
from buycast_models.training.tables.encoding import encode, fit_encoding
from buycast_models.training.tables.rows import PARTS, TableRows

_PULL = 10.0
_ALL = range(PARTS)
_SINGLES = [(part,) for part in _ALL]


@dataclass(frozen=True)
class Plan:
    method: str
    # The parts that each fit leaves out.
    fits: Sequence[tuple[int, ...]]
    tested: Sequence[int]

    def fit_without(self, *parts: int) -> int | None:
        """The place of the fit that saw the most rows without seeing these parts."""
        able = [place for place, fit in enumerate(self.fits) if set(parts) <= set(fit)]
        return min(able, key=lambda place: len(self.fits[place]), default=None)


# A fit that leaves out two parts serves twice: either is the validation part while the other is the test.
NESTED = Plan("nested five-fold cross-validation", [*_SINGLES, *combinations(_ALL, 2)], _ALL)
FOLDS = Plan("five-fold cross-validation", _SINGLES, _ALL)
TEST_AND_FOLDS = Plan(
    "a test fifth, after four-fold selection on the rest", [(0,), *((0, part) for part in _ALL[1:])], [0]
)
TEST_AND_VALIDATION = Plan("a test fifth, after selection on another fifth", [(0, 1)], [0])


@dataclass
class Validation:
    selection: Selection
    # For each tested part, the examples that its models were fitted on and its own.
    folds: list[Fold]
    # The forecasts for those parts' rows, in order.
    probability: np.ndarray
    label: np.ndarray


def choose_plan(rows: TableRows, named: bool) -> Plan:
    """The more rows of the rarer class, the less a further fit adds to the precision of the result."""
    cells = len(rows) * len(rows.fields.fields)
    few = len(rows) <= 3000 or np.bincount(rows.y).min() < 250
    if named:
        return FOLDS if few and cells <= 500_000 else TEST_AND_VALIDATION
    if few and cells <= 200_000:
        return NESTED
    return TEST_AND_FOLDS if cells <= 1_500_000 else TEST_AND_VALIDATION


def validate(
    rows: TableRows, candidates: Sequence[Candidate], plan: Plan, spec: Spec, progress: Progress
) -> Validation:
    part = rows.deal(PARTS, spec.seed)
    folds = [_fold(rows, np.isin(part, left_out), spec.seed) for left_out in plan.fits]
    ends = np.cumsum([len(fold.held) for fold in folds])
    margins = np.split(held_out_margins(candidates, folds, progress), ends[:-1])
    parts = [part[np.isin(part, left_out)] for left_out in plan.fits]

    def select_without(*test: int) -> Selection:
        # With one candidate there is only a threshold and a scale to set, which plain folds can do.
        sources = [
            (p, plan.fit_without(p) if plan is FOLDS else plan.fit_without(p, *test))
            for p in _ALL
            if p not in test
        ]
        held = [
            Examples(margins[fit], folds[fit].held.y, folds[fit].held.weight).take(parts[fit] == p)
            for p, fit in sources
            if fit is not None
        ]
        return select(candidates, Examples.joined(held), spec.costs, _PULL)

    tested, probabilities, labels = [], [], []
    for test in plan.tested:
        selection, fit = select_without(test), plan.fit_without(test)
        assert fit is not None
        chosen = [candidates.index(candidate) for candidate in selection.chosen]
        own = parts[fit] == test
        probabilities.append(sigmoid(margins[fit][own][:, chosen] @ selection.weights + selection.intercept))
        labels.append(probabilities[-1] >= selection.threshold)
        tested.append(Fold(folds[fit].train, folds[fit].held.take(own)))
    return Validation(select_without(), tested, np.concatenate(probabilities), np.concatenate(labels))


def _fold(rows: TableRows, held: np.ndarray, seed: int) -> Fold:
    encoding, train = fit_encoding(rows.take(~held), seed)
    return Fold(train, encode(encoding, rows.take(held)))

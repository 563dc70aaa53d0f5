"""Choose among candidates, or blend them, on held-out folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from buycast_models.evaluation.calibration import fit_stack
from buycast_models.evaluation.examples import Examples, Fold
from buycast_models.evaluation.thresholds import choose_threshold
from buycast_models.evaluation.yes_no import log_loss, roc_auc
from buycast_models.parallel import run_each
from buycast_models.predictors.base import Predictor, sigmoid
from buycast_models.predictors.blend import Blend
from buycast_models.tasks.spec import Costs, Progress, no_progress

# A predictor, and what the method wants recorded with the version.
Fitted = tuple[Predictor, dict[str, Any]]
_LEAST_SHARE = 0.03


@dataclass(frozen=True)
class Candidate:
    name: str
    fit: Callable[[Examples], Fitted]  # picklable, seeded and single-threaded
    prior: float = 1.0


@dataclass
class Selection:
    chosen: list[Candidate]
    weights: list[float]
    intercept: float
    threshold: float
    leaderboard: list[dict[str, Any]]

    def fit(self, examples: Examples) -> tuple[Blend, dict[str, Any]]:
        """The calibrated blend of the chosen candidates, fitted on these examples."""
        fitted = list(run_each(partial(candidate.fit, examples) for candidate in self.chosen))
        details = {name: value for _, recorded in fitted for name, value in recorded.items()}
        return Blend([predictor for predictor, _ in fitted], self.weights, self.intercept), details


def held_out_margins(
    candidates: Sequence[Candidate], folds: Sequence[Fold], progress: Progress = no_progress
) -> np.ndarray:
    """A column for each candidate, over the folds' held rows in order."""
    calls = [partial(_fit_and_predict, candidate, fold) for candidate in candidates for fold in folds]
    margins = []
    for done, margin in enumerate(run_each(calls), 1):
        margins.append(margin)
        progress(done / len(calls), "comparing candidates")
    return np.concatenate(margins).reshape(len(candidates), -1).T


def select(candidates: Sequence[Candidate], held: Examples, costs: Costs | None, pull: float) -> Selection:
    """Blend, calibrate and set the threshold. `held.x` is the result of `held_out_margins`.

    `pull` is how firmly the candidates' priors are held against the evidence, in units of log likelihood.
    """
    margins, y, weight = held.x, held.y, held.weight
    prior = np.array([candidate.prior for candidate in candidates])
    weights, _ = fit_stack(margins, y, weight, prior, pull)
    kept = np.flatnonzero(weights >= _LEAST_SHARE * weights.sum())
    weights, intercept = fit_stack(margins[:, kept], y, weight, weights[kept], pull)
    probability = sigmoid(margins[:, kept] @ weights + intercept)
    shares = dict(zip(kept.tolist(), (weights / weights.sum()).tolist(), strict=True))

    def row(name: str, share: float | None, forecast: np.ndarray) -> dict[str, Any]:
        figures = {"roc_auc": roc_auc(y, forecast, weight), "log_loss": log_loss(y, forecast, weight)}
        return {"name": name, "weight": share, **figures}

    leaderboard = [row(c.name, shares.get(i, 0.0), sigmoid(margins[:, i])) for i, c in enumerate(candidates)]
    if len(kept) > 1:
        leaderboard.append(row("blend", None, probability))
    leaderboard.sort(key=lambda entry: entry["log_loss"])
    threshold = choose_threshold(y, probability, weight, costs)
    chosen = [candidates[i] for i in shares]
    return Selection(chosen, weights.tolist(), intercept, threshold, leaderboard)


def _fit_and_predict(candidate: Candidate, fold: Fold) -> np.ndarray:
    return candidate.fit(fold.train)[0].margin(fold.held.x)

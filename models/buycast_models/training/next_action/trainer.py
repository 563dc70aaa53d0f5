"""Train next_action out of time.

Of seven windows, the sixth sets the blend and the seventh is the test. Then everything is refitted.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from buycast_models.algorithms.ant_colony import AntColony
from buycast_models.evaluation.classes import class_metrics
from buycast_models.evaluation.selection import Candidate
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.features.next_action.actions import ACTIONS, VISIT_GAP
from buycast_models.features.next_action.columns import CLASSES, GROUPS
from buycast_models.parallel import run_each
from buycast_models.predictors.base import Predictor, softmax
from buycast_models.predictors.blend import Blend
from buycast_models.scorers.decisions import Classes
from buycast_models.scorers.head import Head
from buycast_models.scorers.next_action import NextActionModel
from buycast_models.scorers.reference import Reference
from buycast_models.tasks.next_action import TASK
from buycast_models.tasks.spec import Progress, Spec, Trained, no_progress
from buycast_models.training.next_action.candidates import auto_candidates
from buycast_models.training.next_action.items import item_metrics, popular_item_metrics
from buycast_models.training.next_action.sample import sample_visitors
from buycast_models.training.next_action.selection import blend, leaderboard
from buycast_models.training.next_action.steps import Steps, class_shares
from buycast_models.training.next_action.waits import fit_waiting
from buycast_models.training.next_action.windows import (
    MOST_STEPS_A_WINDOW,
    TEST,
    VALIDATION,
    WINDOWS,
    Windows,
)

_LEAST_JUDGED = 10


def train(spec: Spec, log: EventLog, progress: Progress = no_progress) -> Trained:
    if spec.algorithm == "auto":
        ants, candidates = AntColony(), auto_candidates(spec.seed)
    else:
        ants = TASK.algorithms[spec.algorithm].build(spec.options, spec.seed)
        candidates = [Candidate(f"ant_colony ({ants.recogniser})", ants.fit_examples)]

    progress(0.0, "reading events")
    steps = Steps.of(sample_visitors(log), log.summary.last_time)
    windows = Windows.of(log, steps, ants, lambda share, stage: progress(0.05 + 0.15 * share, stage))
    validation, test = windows.between(VALIDATION, TEST), windows.between(TEST, WINDOWS)

    progress(0.2, "comparing candidates")
    held = [predictor.margin(validation.x) for predictor in _fit(candidates, windows, VALIDATION)]
    kept, weights, intercepts = blend(held, validation.y)

    # The final fits need nothing from the test's, so both run at once and no core waits for the slowest.
    progress(0.45, "testing and refitting")
    fitted = _fit([candidates[n] for n in kept], windows, WINDOWS, TEST)
    final, tested = fitted[: len(kept)], fitted[len(kept) :]
    test_margin = Blend(tested, weights, intercepts).margin(test.x)
    metrics = _metrics(windows.steps[TEST], softmax(test_margin)) | windows.item_metrics
    majority, markov = _baselines(steps.between(None, windows.ticks[TEST]), windows.steps[TEST])

    both = [np.vstack([held[n], part.margin(test.x)]) for n, part in zip(kept, tested, strict=True)]
    again, weights, intercepts = blend(both, windows.between(VALIDATION, WINDOWS).y)
    refitted = Blend([final[n] for n in again], weights, intercepts)
    predictor = fit_waiting(refitted, steps, log.summary.last_time)
    reference = Reference.of(GROUPS, windows.latest_rows, predictor.margin(windows.latest_rows))
    head = Head(predictor, Classes(list(ACTIONS), np.zeros(CLASSES)), reference)
    colony, as_of = windows.features.colony, windows.ticks[TEST]
    return Trained(
        NextActionModel(windows.features, head, windows.next_items),
        metrics,
        majority,
        {"method": "out of time", "rows": len(test), "as_of": as_of, "horizon_days": VISIT_GAP / DAY},
        leaderboard([candidate.name for candidate in candidates], held, validation.y),
        {
            "importance": head.importance(windows.latest_rows),
            "other_baselines": [markov],
            "examples": len(windows.examples),
            "colony": {"items": len(colony.items), "links": len(colony.targets)},
        },
        _warnings(log, steps, metrics["log_loss"] > markov["log_loss"]),
    )


def judge(model: NextActionModel, spec: Spec, log: EventLog, as_of: int) -> dict[str, Any] | None:
    """Metrics on the steps after `as_of`. From a version's test start, these are the rows of its test."""
    if log.summary.last_time - VISIT_GAP <= as_of:
        return None
    steps = Steps.of(sample_visitors(log), log.summary.last_time)
    steps = steps.between(as_of, None).at_most(MOST_STEPS_A_WINDOW)
    if len(steps) < _LEAST_JUDGED:
        return None
    margin = model.head.predictor.margin(steps.features(model.features))
    return _metrics(steps, softmax(margin)) | item_metrics(model.next_items, model.features.colony, steps)


def _fit(candidates: Sequence[Candidate], windows: Windows, *ends: int) -> list[Predictor]:
    """For each of `ends` in turn, every candidate as fitted on the windows before it."""
    calls = (partial(candidate.fit, windows.between(0, end)) for end in ends for candidate in candidates)
    return [predictor for predictor, _ in run_each(calls)]


def _baselines(earlier: Steps, test: Steps) -> tuple[dict[str, Any], dict[str, Any]]:
    def baseline(name: str, probabilities: np.ndarray, by_current_item: bool) -> dict[str, Any]:
        items = popular_item_metrics(earlier, test, by_current_item)
        return {"name": name, **_metrics(test, probabilities), **items}

    return (
        baseline("majority class", np.tile(class_shares(earlier.y), (len(test), 1)), by_current_item=False),
        baseline("Markov chain", earlier.markov_chain()[test.kind], by_current_item=True),
    )


def _metrics(steps: Steps, probabilities: np.ndarray) -> dict[str, Any]:
    metrics = class_metrics(steps.y, probabilities, probabilities.argmax(axis=1), ACTIONS)
    return metrics | {"recall": {name: own["sensitivity"] for name, own in metrics["per_class"].items()}}


def _warnings(log: EventLog, steps: Steps, behind_markov: bool) -> list[str]:
    events, warnings = steps.histories.events, []
    if len(events) < log.summary.rows:
        warnings.append(
            f"Learned from a sample of visitors, with {len(events):,} of {log.summary.rows:,} events."
        )
    if (late := (events["time"] > log.summary.last_time - VISIT_GAP).mean()) > 0.2:
        warnings.append(
            f"{late:.0%} of the events are in the log's last 30 minutes, where it is not yet known who left, "
            "so they gave no examples. Train again on a longer period."
        )
    if not log.summary.counts["view"]:
        warnings.append("The log has no views, so the model cannot tell how visitors browse.")
    if behind_markov:
        warnings.append("On the test window, a Markov chain over the last event had a lower log loss.")
    return warnings

"""Train next_action out of time.

The steps are cut by time into seven windows of equal size. A window's features use the crowd as it was when
the window began, just as scoring uses the crowd as it was at training. The sixth window sets the blend, the
seventh is the test, and then everything is refitted.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from buycast_models.algorithms.ant_colony import AntColony
from buycast_models.algorithms.ant_colony_trails import lay_trails
from buycast_models.errors import DataError
from buycast_models.evaluation.classes import class_metrics
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Candidate
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.features.next_action.actions import ACTIONS, VISIT_GAP
from buycast_models.features.next_action.columns import CLASSES, GROUPS, WIDTH
from buycast_models.features.next_action.items import NextItems
from buycast_models.features.next_action.vector import VisitFeatures
from buycast_models.parallel import run_each
from buycast_models.predictors.base import Predictor, softmax
from buycast_models.predictors.blend import Blend
from buycast_models.scorers.decisions import Classes
from buycast_models.scorers.head import Head
from buycast_models.scorers.next_action import NextActionModel
from buycast_models.scorers.reference import Reference
from buycast_models.tasks.next_action import LEAST_STEPS, NEEDS, TASK
from buycast_models.tasks.spec import Progress, Spec, Trained, no_progress
from buycast_models.training.next_action.candidates import auto_candidates, blend, leaderboard
from buycast_models.training.next_action.examples import Steps, class_shares, crowd_tables
from buycast_models.training.next_action.items import fit_trust, item_metrics, popular_item_metrics
from buycast_models.training.next_action.sample import sample_visitors
from buycast_models.training.next_action.waits import fit_waiting

WINDOWS = 7
MOST_STEPS_A_WINDOW = 40_000
_VALIDATION, _TEST = WINDOWS - 2, WINDOWS - 1
_LEAST_JUDGED = 10


def train(spec: Spec, log: EventLog, progress: Progress = no_progress) -> Trained:
    if spec.algorithm == "auto":
        ants, candidates = AntColony(), auto_candidates(spec.seed)
    else:
        ants = TASK.algorithms[spec.algorithm].build(spec.options, spec.seed)
        candidates = [Candidate(f"ant_colony ({ants.recogniser})", ants.fit_examples)]

    progress(0.0, "reading events")
    last_time = log.summary.last_time
    steps = Steps.of(sample_visitors(log), last_time)
    ticks = [*_window_starts(steps), last_time]
    windows = [steps.between(*ticks[n : n + 2]).at_most(MOST_STEPS_A_WINDOW) for n in range(WINDOWS)]
    starts = np.cumsum([0, *map(len, windows)])
    examples = Examples(
        np.empty((starts[-1], WIDTH)), np.concatenate([w.y for w in windows]), np.ones(starts[-1])
    )

    usual = steps.between(None, ticks[_VALIDATION]).markov_chain()
    colonies = lay_trails(steps.histories, log.items, ticks, ants.alpha, ants.beta, ants.rho)
    for n, (colony, crowd) in enumerate(zip(colonies, crowd_tables(steps, usual, ticks), strict=True)):
        progress(0.05 + 0.15 * n / WINDOWS, "laying pheromone")
        features = VisitFeatures(usual, colony, *crowd)
        if n < WINDOWS:
            examples.x[starts[n] : starts[n + 1]] = windows[n].features(features)
        if n == _VALIDATION:
            trust = fit_trust(colony, windows[n])
        if n == _TEST:
            items = item_metrics(NextItems.of(colony, trust), colony, windows[n])
            trust = fit_trust(colony, windows[n])
    reference_rows = examples.x[starts[_TEST] :].copy()
    if ticks[_VALIDATION] - ticks[0] < DAY:
        # Until a whole day has been seen, the time of day only tells early from late.
        examples.x[:, GROUPS["time of day"]] = 0

    def fit(chosen: Sequence[Candidate], until: int) -> list[Predictor]:
        earlier = Examples(*(part[: starts[until]] for part in (examples.x, examples.y, examples.weight)))
        return [predictor for predictor, _ in run_each(partial(c.fit, earlier) for c in chosen)]

    progress(0.2, "comparing candidates")
    held_x, test_x = examples.x[starts[_VALIDATION] : starts[_TEST]], examples.x[starts[_TEST] :]
    held = [predictor.margin(held_x) for predictor in fit(candidates, _VALIDATION)]
    kept, weights, intercepts = blend(held, windows[_VALIDATION].y)

    progress(0.42, "testing on later events")
    parts = fit([candidates[n] for n in kept], _TEST)
    test_margin = Blend(parts, weights, intercepts).margin(test_x)
    test, earlier = windows[_TEST], steps.between(None, ticks[_TEST])
    majority = _metrics(test, np.tile(class_shares(earlier.y), (len(test), 1)))
    markov = _metrics(test, earlier.markov_chain()[test.kind])
    metrics = _metrics(test, softmax(test_margin)) | items

    progress(0.68, "refitting on everything")
    both = [np.vstack([held[n], part.margin(test_x)]) for n, part in zip(kept, parts, strict=True)]
    again, weights, intercepts = blend(both, examples.y[starts[_VALIDATION] :])
    refitted = Blend(fit([candidates[kept[n]] for n in again], WINDOWS), weights, intercepts)
    predictor = fit_waiting(refitted, steps, last_time)
    reference = Reference.of(GROUPS, reference_rows, predictor.margin(reference_rows))
    head = Head(predictor, Classes(list(ACTIONS), np.zeros(CLASSES)), reference)
    return Trained(
        NextActionModel(features, head, NextItems.of(colony, trust)),
        metrics,
        {"name": "majority class", **majority, **popular_item_metrics(earlier, test, by_current_item=False)},
        {"method": "out of time", "rows": len(test), "as_of": ticks[_TEST], "horizon_days": VISIT_GAP / DAY},
        leaderboard([c.name for c in candidates], held, windows[_VALIDATION].y),
        {
            "importance": head.importance(reference_rows),
            "other_baselines": [
                {
                    "name": "Markov chain",
                    **markov,
                    **popular_item_metrics(earlier, test, by_current_item=True),
                }
            ],
            "examples": len(examples),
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


def _window_starts(steps: Steps) -> list[int]:
    """The last moment before each window."""
    if len(steps) < LEAST_STEPS:
        raise DataError(
            f"found {len(steps)} events whose next action is known and need at least {LEAST_STEPS}; it is "
            f"not known in the log's last 30 minutes. Upload a longer period. {NEEDS}"
        )
    starts = [int(steps.time[len(steps) * n // WINDOWS]) - 1 for n in range(WINDOWS)]
    if len(set(starts)) < WINDOWS:
        raise DataError(f"too many events share their time to be tested on later ones. {NEEDS}")
    early = np.unique(steps.between(None, starts[_VALIDATION]).y)
    if len(early) < 2:
        raise DataError(
            f"the next action is always {ACTIONS[early[0]]!r} in the events to learn from, and at least two "
            f"different ones are needed. {NEEDS}"
        )
    return starts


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

"""Train and judge the yes/no tasks on events, out of time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import logit

from buycast_models.algorithms.candidates import name_features
from buycast_models.evaluation.examples import Examples, Fold
from buycast_models.evaluation.selection import Selection, held_out_margins, select
from buycast_models.evaluation.yes_no import ranking_metrics, yes_no_metrics
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.predictors.base import sigmoid
from buycast_models.predictors.blend import Blend
from buycast_models.scorers.window import WindowModel
from buycast_models.tasks.spec import Progress, Spec, Trained, no_progress
from buycast_models.training.windows.candidates import candidates_for
from buycast_models.training.windows.example_sets import ExampleSets, held_draws
from buycast_models.training.windows.examples import draw_examples
from buycast_models.training.windows.levels import anchored, rate_of, shift_to, stretched
from buycast_models.training.windows.model import assemble, recency, tgi_profile
from buycast_models.training.windows.outcomes import Question
from buycast_models.training.windows.plan import enough_to_test, latest, make_plan
from buycast_models.training.windows.survey import Census, take_census
from buycast_models.training.windows.timeline import Timeline

# Validation windows are short and noisy, so the blend leans on its priors.
_PULL = 100.0


def train(spec: Spec, log: EventLog, progress: Progress = no_progress) -> Trained:
    question, horizon = Question.of(spec), _horizon(spec)
    progress(0.0, "cutting the history")
    timeline = Timeline.of(log)
    plan = make_plan(log, timeline, question, horizon)
    progress(0.1, "computing features")
    held_out = [plan.validation, plan.test]
    sets = ExampleSets.gather(log, question, timeline, plan.everything, plan.present, held_out, spec.seed)
    validation, test = sets.held

    fold = Fold(sets.of(plan.training), validation)
    candidates = candidates_for(spec, sets.features, fold.train.y.sum())
    margins = held_out_margins(candidates, [fold], lambda share, stage: progress(0.3 + 0.2 * share, stage))
    selection = select(candidates, Examples(margins, validation.y, validation.weight), spec.costs, _PULL)

    def threshold(rate: float) -> float:
        """The best G-mean moves with the base rate, while the least cost does not."""
        moved = logit(selection.threshold) + logit(rate) - logit(rate_of(plan.validation))
        return selection.threshold if spec.costs else float(sigmoid(moved))

    progress(0.5, "testing on the latest window")
    probability = sigmoid(_refit(selection, sets, plan.before(plan.test))[0].margin(test.x))
    label = probability >= threshold(np.average(probability, weights=test.weight))
    metrics = yes_no_metrics(test.y, probability, label, test.weight)
    baseline = ranking_metrics(test.y, recency(sets.features, question, test.x), test.weight)

    progress(0.7, "fitting on all the data")
    predictor, details = _refit(selection, sets, plan.everything)
    margin = predictor.margin(sets.present)
    rate = float(sigmoid(margin).mean())
    if plan.length < horizon:
        rate = stretched(rate, plan.length, horizon, log, timeline, question)
    if question.top_share:
        rate = question.top_share if plan.everything[0].bar else min(rate, question.top_share)
    model = assemble(log, question, sets, predictor, shift_to(rate, margin), threshold(rate))

    details = name_features(details, [*model.features.columns, *(f"tgi.{name}" for name in model.categories)])
    details["importance"] = model.head.importance(sets.present)
    if model.categories:
        details["tgi_profile"] = tgi_profile(model, sets.of(plan.everything))
    return Trained(
        model,
        metrics,
        {"name": "recency", **baseline},
        {
            "method": "out of time",
            "rows": len(test),
            "as_of": plan.test[-1].window.cutoff,
            "horizon_days": plan.length / DAY,
            "windows": len(plan.test),
        },
        selection.leaderboard,
        details,
        plan.warnings(timeline, log, horizon),
    )


def judge(model: WindowModel, spec: Spec, log: EventLog, as_of: int) -> dict[str, Any] | None:
    """The metrics on the window after `as_of`, joined by the next ones while it has few positives."""
    question, horizon = Question.of(spec), _horizon(spec)
    if as_of + horizon > log.summary.last_time or not log.summary.rows:
        return None
    windows = Timeline.of(log).windows_after(as_of, horizon)
    censuses = enough_to_test(take_census(log, question, windows))[::-1]
    if not censuses:
        return None
    draws = held_draws(censuses, [model.features] * len(censuses))
    test = Examples.joined([asked for asked, _ in draw_examples(log, question, draws, spec.seed)])
    if not len(test):
        return None
    scores = model.head.decision.scores(model.head.predictor.margin(test.x))
    return yes_no_metrics(test.y, scores["probability"], scores["label"], test.weight)


def _horizon(spec: Spec) -> int:
    assert spec.horizon_days is not None, "the task's `prepare` fills it in"
    return round(spec.horizon_days * DAY)


def _refit(
    selection: Selection, sets: ExampleSets, censuses: Sequence[Census]
) -> tuple[Blend, dict[str, Any]]:
    blend, details = selection.fit(sets.of(censuses))
    recent = latest(censuses)
    return anchored(blend, sets.of(recent), rate_of(recent)), details

"""Whether a new version is clearly worse than the live one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from buycast.registry.schemas import Promotion
from buycast_models.features.tables.cells import TRUTH
from buycast_models.tasks.base import Task

Metrics = dict[str, Any]
_QUESTION = ("task", "per", "horizon_days", "top_share", "target")


@dataclass(frozen=True)
class Contender:
    request: dict[str, Any]
    report: dict[str, Any]
    watermark: dict[str, Any]


def positive_value(report: dict[str, Any]) -> str | None:
    """The value of a table's target that a version predicts, whether or not its request named one."""
    positive = report["details"].get("positive")
    return positive if isinstance(positive, str) else None  # a number is the cut of `top_share`


def decide(
    task: Task, new: Contender, live: Contender, judge_live: Callable[[], Metrics | None]
) -> Promotion:
    """`judge_live` measures the live version on the new one's test window.

    That is fair only if the live version never saw the window. Otherwise each is taken at its own test
    figure, and across different windows, which are not equally hard, at its lead over the baseline.
    """
    same_question = all(new.request.get(name) == live.request.get(name) for name in _QUESTION)
    ours, theirs = (positive_value(version.report) or "" for version in (new, live))
    same_positive = TRUTH.get(ours, ours) == TRUTH.get(theirs, theirs)
    if same_question and not same_positive and new.request["positive"] is None:
        # Going live would turn every probability round, and nobody asked for that.
        return Promotion(
            promoted=False,
            reason=f"it predicts {ours!r:.40}, the rarer value, and the live version {theirs!r:.40}; "
            "set positive to the one that you mean",
        )
    if not (same_question and same_positive):
        return Promotion(promoted=True, reason="it answers another question than the live version did")
    name, window = task.headline, new.report["validation"].get("as_of")
    value, interval = new.report["metrics"].get(name), new.report["metrics"].get(f"{name}_interval")
    unseen = window is not None and (live.watermark["newest_event"] or window + 1) <= window
    same_rows = judge_live() if unseen else None
    rival = (same_rows or live.report["metrics"]).get(name)
    if value is None or interval is None or rival is None:
        promoted = rival is None
        return Promotion(
            promoted=promoted, reason=f"{name} is undefined for the {'live' if promoted else 'new'} version"
        )
    sign = 1 if task.higher_is_better else -1
    best_case = max(sign * bound for bound in interval)
    if same_rows:
        worse, basis = best_case < sign * rival, "on the same rows"
    else:
        worst_case = min(sign * bound for bound in live.report["metrics"].get(f"{name}_interval") or [rival])
        worse, basis = best_case + _handicap(task, new, live) < worst_case, "on its own test data"
    figures = f"{name} is {value:.3f} ({interval[0]:.3f} to {interval[1]:.3f})"
    figures += f"; the live version has {rival:.3f} {basis}"
    return Promotion(promoted=not worse, reason=f"{'clearly' if worse else 'not clearly'} worse: {figures}")


def _handicap(task: Task, new: Contender, live: Contender) -> float:
    """How much harder the baseline found a later window of the same dataset."""
    windows = [version.report["validation"].get("as_of") for version in (new, live)]
    baselines = [version.report["baseline"].get(task.headline) for version in (new, live)]
    if None in windows or None in baselines or new.watermark["dataset_id"] != live.watermark["dataset_id"]:
        return 0.0
    return max(0.0, (baselines[1] - baselines[0]) * (1 if task.higher_is_better else -1))

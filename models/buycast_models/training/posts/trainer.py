"""Train and judge `social_behavior` on a table of labelled posts."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from buycast_models.errors import DataError
from buycast_models.evaluation.classes import class_metrics
from buycast_models.parallel import run_each
from buycast_models.predictors.base import Predictor, softmax
from buycast_models.predictors.blend import Blend
from buycast_models.scorers.decisions import Classes
from buycast_models.scorers.reference import Histograms
from buycast_models.scorers.text import Reader, TextModel, lengths
from buycast_models.tasks.social_behavior import LEAST_PER_CLASS
from buycast_models.tasks.spec import Progress, Spec, Trained, no_progress
from buycast_models.training.posts.candidates import PostCandidate, candidates_for
from buycast_models.training.posts.rows import (
    Posts,
    arrange,
    class_names,
    classes_under,
    identifiers,
    labelled,
)
from buycast_models.training.posts.selection import Stack, choose_bias, choose_stack, leaderboard
from buycast_models.training.posts.validation import HeldOut, choose_plan, hold_out
from buycast_models.training.tables.rows import PARTS

_MOST_POSTS, _MOST_POSTS_NAMED = 100_000, 20_000
_JUDGED_POSTS = 20_000
_FEW_PER_CLASS = 20


def train(spec: Spec, data: pl.DataFrame, progress: Progress = no_progress) -> Trained:
    progress(0.0, "reading the posts")
    frame = labelled(spec, data)
    named = spec.algorithm != "auto"
    most = _MOST_POSTS_NAMED if named else _MOST_POSTS
    posts = arrange(frame, class_names(frame["label"], spec.target), most, spec.seed)
    if scarce := classes_under(posts, LEAST_PER_CLASS):
        raise DataError(
            f"each class needs {LEAST_PER_CLASS} different posts in {spec.text_column!r}, and these have "
            f"fewer: {scarce}; label more posts, or merge or remove those classes"
        )
    lineup = candidates_for(spec, posts.texts)
    candidates = lineup.candidates
    readers = dict.fromkeys(candidate.reader for candidate in candidates)
    read = {
        reader: reader.read(posts.texts, lambda share, at: progress(0.6 * share, at)) for reader in readers
    }

    plan = choose_plan(posts, named)
    readings = [read[candidate.reader] for candidate in candidates]
    held = hold_out(posts, candidates, readings, plan, spec.seed, lambda s, at: progress(0.6 + 0.3 * s, at))
    metrics, baseline = _test(posts, held)

    progress(0.9, "fitting on every post")
    rows, logits = held.forecasts(range(PARTS))
    y = posts.y[rows]
    stack = choose_stack(logits, y)
    blended, blends = stack.logits(logits), _refit(posts, candidates, read, stack)
    model = TextModel(
        str(spec.text_column),
        identifiers(spec, data),
        list(blends),
        list(blends.values()),
        stack.intercepts,
        Classes(posts.names, choose_bias(blended, y)),
        Histograms.of(lengths(posts.texts)),
        Histograms.of(softmax(blended)),
    )
    board = leaderboard([candidate.name for candidate in candidates], logits, y, stack)
    unscored = {"weight": 0.0, "macro_f1": None, "log_loss": None}
    board += [{"name": name, **unscored, "note": why} for name, why in lineup.absent.items()]
    details = {
        "classes": dict(zip(posts.names, np.bincount(posts.y).tolist(), strict=True)),
        "pretrained": lineup.pretrained if candidates[-1].reader in blends else [],
    }
    validation = {"method": plan.method, "rows": metrics["rows"]}
    return Trained(model, metrics, baseline, validation, board, details, _warnings(posts, frame, data))


def judge(
    model: TextModel, spec: Spec, data: pl.DataFrame, as_of: int | None = None
) -> dict[str, Any] | None:
    """Posts of a class that the model does not know are left out."""
    posts = arrange(labelled(spec, data), model.decision.names, _JUDGED_POSTS, spec.seed)
    if len(np.unique(posts.y)) < 2:
        return None
    logits = model.margin(posts.texts)
    return class_metrics(posts.y, softmax(logits), model.decision.choose(logits), posts.names)


def _test(posts: Posts, held: HeldOut) -> tuple[dict[str, Any], dict[str, Any]]:
    """The metrics of all that training does, redone without each tested part, and of the majority class."""
    results = []
    for test in held.plan.tested:
        rows, logits = held.forecasts([part for part in range(PARTS) if part != test], unseen=[test])
        stack = choose_stack(logits, posts.y[rows])
        bias = choose_bias(stack.logits(logits), posts.y[rows])
        rows, logits = held.forecasts([test])
        blended = stack.logits(logits)
        counts = 1 + np.bincount(posts.y[held.part != test], minlength=len(posts.names))
        shares = np.tile(counts / counts.sum(), (len(rows), 1))
        results.append((posts.y[rows], softmax(blended), (blended + bias).argmax(axis=1), shares))
    y, probabilities, labels, shares = map(np.concatenate, zip(*results, strict=True))
    baseline = {"name": "majority class", **class_metrics(y, shares, shares.argmax(axis=1), posts.names)}
    return class_metrics(y, probabilities, labels, posts.names), baseline


def _refit(
    posts: Posts, candidates: list[PostCandidate], read: dict[Reader, Any], stack: Stack
) -> dict[Reader, Predictor]:
    chosen = [candidates[place] for place in stack.weights]
    fitted = run_each(partial(one.fit, read[one.reader], posts.y, len(posts.names)) for one in chosen)
    blends = {candidate.reader: Blend([], []) for candidate in chosen}
    for candidate, predictor, weight in zip(chosen, fitted, stack.weights.values(), strict=True):
        blends[candidate.reader].parts.append(predictor)
        blends[candidate.reader].weights.append(weight)
    return dict(blends)


def _warnings(posts: Posts, frame: pl.DataFrame, data: pl.DataFrame) -> list[str]:
    found = []
    if unlabelled := data.height - frame.height:
        found.append(f"{unlabelled} rows have no class and were left out")
    if len(posts.y) < frame.height:
        found.append(f"training used a random {len(posts.y)} of the {frame.height} labelled posts, its limit")
    if few := classes_under(posts, _FEW_PER_CLASS):
        found.append(
            f"these classes have under {_FEW_PER_CLASS} different posts, so label more of them: {few}"
        )
    return found

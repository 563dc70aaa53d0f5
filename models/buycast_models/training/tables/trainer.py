"""Train and judge a yes/no task on a table."""

from typing import Any

import numpy as np
import polars as pl

from buycast_models.algorithms.candidates import estimator_candidate, name_features
from buycast_models.errors import DataError
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import sample
from buycast_models.evaluation.selection import Candidate
from buycast_models.evaluation.yes_no import yes_no_metrics
from buycast_models.features.tables.encoding import Encoding
from buycast_models.predictors.base import Predictor, sigmoid
from buycast_models.scorers.decisions import YesNo
from buycast_models.scorers.head import Head
from buycast_models.scorers.reference import Reference
from buycast_models.scorers.table import TableModel
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Progress, Spec, Trained, no_progress
from buycast_models.tasks.tables import find_column
from buycast_models.training.tables import report
from buycast_models.training.tables.candidates import auto_candidates
from buycast_models.training.tables.columns import read_columns
from buycast_models.training.tables.encoding import column_groups, column_names, fit_encoding
from buycast_models.training.tables.labels import choose_positive, labels
from buycast_models.training.tables.rows import TableRows, arrange
from buycast_models.training.tables.validation import choose_plan, validate

_REFERENCE_ROWS = 20_000
_JUDGED_ROWS = 200_000
_CELLS_AT_ONCE = 500_000


def train(spec: Spec, data: pl.DataFrame, progress: Progress = no_progress) -> Trained:
    progress(0.0, "reading the columns")
    frame, target = _labelled(spec, data)
    if target.is_empty():
        raise DataError(f"target {target.name!r} is empty in all {data.height} rows; add the labels")
    positive = choose_positive(target, spec)
    columns = read_columns(frame, spec.ignore)
    if not columns.fields:
        raise DataError(
            f"no column is left to predict from: {columns.explain()}; add columns that describe the rows"
        )
    rows = arrange(frame, columns, labels(target, positive), spec.seed)
    columns.values.clear()

    plan = choose_plan(rows, named=spec.algorithm != "auto")
    names = column_names(rows.fields)
    candidates, ruled_out = _candidates(len(rows), len(names), spec)
    result = validate(rows, candidates, plan, spec, lambda s, at: progress(0.05 + 0.7 * s, at))
    held = Examples.joined([fold.held for fold in result.folds])
    metrics = yes_no_metrics(held.y, result.probability, result.label, held.weight)
    baseline = report.baseline(rows, result.folds)
    result.folds.clear()

    progress(0.8, "fitting on every row")
    encoding, examples = fit_encoding(rows, spec.seed)
    predictor, details = result.selection.fit(examples)
    head, importance = _head(predictor, result.selection.threshold, rows, encoding, examples)
    model = TableModel(rows.fields, encoding, head, columns.identifiers, positive)
    details = name_features(details, names) | {
        "importance": importance,
        "positive": positive,
        "left_out": columns.left_out,
    }
    if task_named(spec.task).profiles_tgi:
        details["tgi_profile"] = report.class_means(rows)
    warnings = report.warnings(rows, examples, columns, data.height - frame.height)
    validation = {"method": plan.method, "rows": len(held)}
    leaderboard = result.selection.leaderboard + ruled_out
    return Trained(model, metrics, baseline, validation, leaderboard, details, warnings)


def judge(
    model: TableModel, spec: Spec, data: pl.DataFrame, as_of: int | None = None
) -> dict[str, Any] | None:
    frame, target = _labelled(spec, data)
    y = labels(target, model.positive)
    if y.all() or not y.any():
        return None
    drawn = sample(Examples(np.arange(len(y)), y, np.ones(len(y))), _JUDGED_ROWS, spec.seed)
    slices = frame[drawn.x].iter_slices(max(1, _CELLS_AT_ONCE // frame.width))
    scores = [model.score(piece.to_dicts()) for piece in slices]
    probability, label = (np.concatenate([s[name] for s in scores]) for name in ("probability", "label"))
    return yes_no_metrics(drawn.y, probability, label, drawn.weight)


def _labelled(spec: Spec, data: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The rows that have a label, without it, and their labels."""
    target = data[find_column(str(spec.target), data.columns, "target")]
    others = pl.DataFrame([column for column in data if column.name != target.name])
    return others.filter(target.is_not_null()), target.drop_nulls()


def _candidates(rows: int, width: int, spec: Spec) -> tuple[list[Candidate], list[dict[str, Any]]]:
    if spec.algorithm == "auto":
        return auto_candidates(rows, width, spec)
    algorithm = task_named(spec.task).algorithms[spec.algorithm]
    return [estimator_candidate(spec.algorithm, algorithm, spec.options, spec.seed)], []


def _head(
    predictor: Predictor, threshold: float, rows: TableRows, encoding: Encoding, examples: Examples
) -> tuple[Head, list[dict[str, Any]]]:
    """The head, described on rows drawn evenly from the population, and its features' importance."""
    count, ends = min(len(rows), _REFERENCE_ROWS), rows.weight.cumsum()
    drawn = np.random.default_rng(0).permutation(
        ends.searchsorted((np.arange(count) + 0.5) * ends[-1] / count)
    )
    # The examples' rates are cross-fitted, so their margins spread as new rows' will.
    margin = predictor.margin(examples.x[drawn])
    x = encoding.matrix(rows.numbers[drawn], rows.codes[drawn])
    reference = Reference.of(column_groups(rows.fields), x, margin)
    reference.typical = encoding.matrix(*rows.fields.read([rows.fields.typical]))[0]
    head = Head(predictor, YesNo.among(threshold, sigmoid(margin)), reference)
    return head, head.importance(x)

"""What a table's version says beside its metrics: a baseline, a profile and warnings."""

import re
from typing import Any

import numpy as np

from buycast_models.evaluation.examples import Examples, Fold
from buycast_models.evaluation.sampling import sample
from buycast_models.evaluation.single_columns import best_column, column_ranks, strength
from buycast_models.evaluation.yes_no import ranking_metrics
from buycast_models.tasks.tables import listed
from buycast_models.training.tables.columns import CUSTOMER, IGNORED, ROW, Columns
from buycast_models.training.tables.encoding import column_groups, column_names
from buycast_models.training.tables.rows import TableRows

_SAMPLE_ROWS = 20_000
_LEAK_AUC = 0.98
_FEW = 30
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d\d")


def baseline(rows: TableRows, folds: list[Fold]) -> dict[str, Any]:
    """The best single column of each fold's training rows, measured on its held rows."""
    best = [best_column(sample(fold.train, _SAMPLE_ROWS, seed=0)) for fold in folds]
    ranks = np.concatenate([column_ranks(fold, *choice) for fold, choice in zip(folds, best, strict=True)])
    held = Examples.joined([fold.held for fold in folds])
    name = column_names(rows.fields)[np.bincount([choice[0] for choice in best]).argmax()]
    return {"name": f"best single column: {name}", **ranking_metrics(held.y, ranks, held.weight)}


def class_means(rows: TableRows) -> list[dict[str, Any]]:
    def mean(column: np.ndarray, label: int) -> float | None:
        values = column[(rows.y == label) & ~np.isnan(column)]
        return float(values.mean()) if len(values) else None

    return [
        {"category": field.name, "positive": mean(column, 1), "negative": mean(column, 0)}
        for field, column in zip(rows.fields.numbers, rows.numbers.T, strict=True)
    ]


def warnings(rows: TableRows, examples: Examples, columns: Columns, unlabelled: int) -> list[str]:
    found = []
    drawn = sample(examples, _SAMPLE_ROWS, seed=0)
    for name, places in column_groups(rows.fields).items():
        if (area := strength(drawn, places)) >= _LEAK_AUC:
            found.append(
                f"column {name!r} gives the label away (AUC {area:.3f} on its own); if it is known only "
                "after the outcome, list it in ignore and train again"
            )
    if unlabelled:
        found.append(f"{unlabelled} rows have no label and were left out")
    gaps = zip(rows.fields.numbers, np.isnan(rows.numbers).sum(axis=0).tolist(), strict=True)
    if gappy := [f"{field.name} ({count})" for field, count in gaps if count]:
        found.append(f"values are missing in {listed(gappy)}; they count as gaps, so fill them in if you can")
    if dates := [field.name for field in rows.fields.categories if _DATE.match(str(field.typical))]:
        found.append(f"dates count as categories in {listed(dates)}; give days since the date instead")
    if unusable := columns.explain(skipping=(CUSTOMER, IGNORED, ROW)):
        found.append(f"left out of the features: {unusable}")
    if (rarer := np.bincount(rows.y).min()) < _FEW:
        found.append(f"the rarer class has only {rarer} rows, so the metrics are rough; add rows of it")
    if (total := round(rows.weight.sum())) > len(rows):
        found.append(f"the model was fitted on a weighted sample of {len(rows)} of the {total} rows")
    return found

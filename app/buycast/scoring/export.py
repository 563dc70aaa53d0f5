"""Everyone's scores, ranked."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

from buycast.database.engine import Database
from buycast.datasets.event_reads import customer_ids_of, event_log, names_of
from buycast.datasets.links import EVERY_LINK
from buycast.datasets.service import StoredDataset, get_dataset
from buycast.datasets.table_store import read_chunks
from buycast.errors import Conflict
from buycast.reading.vocabulary import customer_column
from buycast.scoring.schemas import MAX_DETAILS, ExportQuery
from buycast.scoring.versions import LoadedVersion
from buycast.times import parse_time
from buycast_models.errors import DataError
from buycast_models.events.histories import Histories
from buycast_models.ids import canonical_id, code_of
from buycast_models.scorers.base import HistoryModel, RowModel
from buycast_models.scorers.decisions import Scores

MAX_REASONS = 5_000_000
_ROWS_AT_ONCE = 50_000
_CLASS = "probability_"


def ranked_scores(database: Database, version: LoadedVersion, query: ExportQuery) -> pl.DataFrame:
    """Reasons cost far more than scores, so they are worked out afterwards, for the rows that are kept."""
    dataset, model = get_dataset(database, version.dataset), version.model
    if isinstance(model, RowModel) != (dataset.kind == "table") or not dataset.row_count:
        raise Conflict(f"dataset {dataset.name!r} no longer holds what this model scores; upload it again")
    if isinstance(model, RowModel):
        return _of_rows(database, dataset, model, query)
    return _of_customers(database, dataset, model, query)


def _of_rows(database: Database, dataset: StoredDataset, model: RowModel, query: ExportQuery) -> pl.DataFrame:
    def scored(only: np.ndarray | None, reasons: int) -> pl.DataFrame:
        parts, first = [], 1
        for chunk in read_chunks(database, dataset):
            numbers, first = np.arange(first, first + chunk.height), first + chunk.height
            rows = np.arange(chunk.height) if only is None else np.flatnonzero(np.isin(numbers, only))
            for some in _slices(rows, reasons):
                part = _frame(model.score(chunk[some].to_dicts(), reasons)).drop("row", strict=False)
                if "probability" not in part:  # a class says little without its post
                    part = part.hstack(
                        [chunk[name][some] for name in model.inputs if name in chunk and name not in part]
                    )
                parts.append(part.insert_column(0, pl.Series("row", numbers[some])))
        return pl.concat(parts, how="diagonal_relaxed")

    scores = scored(None, 0)
    if "probability" not in scores:
        scores = _with_shares(
            scores, [n.removeprefix(_CLASS) for n in scores.columns if n.startswith(_CLASS)]
        )
    return _with_reasons(
        _ranked(scores, query, ["row"]),
        ["row"],
        query,
        lambda only: scored(only["row"].to_numpy(), query.reasons),
    )


def _with_shares(scores: pl.DataFrame, classes: list[str]) -> pl.DataFrame:
    """Each customer's share of each class, over that customer's rows."""
    if (customer := customer_column(scores.columns)) is None:
        return scores
    who = pl.lit(
        pl.Series([code_of(canonical_id(cell)) or None for cell in scores[customer]], dtype=pl.Int64)
    )
    shares = {f"share_{name}": (pl.col("label") == name).mean().over("_who") for name in classes}
    known = {name: pl.when(pl.col("_who").is_not_null()).then(share) for name, share in shares.items()}
    return scores.with_columns(_who=who).with_columns(**known).drop("_who")


def _of_customers(
    database: Database, dataset: StoredDataset, model: HistoryModel, query: ExportQuery
) -> pl.DataFrame:
    log = event_log(database, dataset)
    as_of = dataset.last_time if query.as_of is None else parse_time(query.as_of, "as_of")
    links_until = EVERY_LINK if query.as_of is None else as_of
    keys = ["customer_id", *([model.per] if model.per else [])]

    def scored(only: pl.DataFrame | None, reasons: int) -> pl.DataFrame:
        parts = [
            part
            for frames in log.map(partial(_of_partition, model, as_of, links_until, keys, only, reasons))
            for part in frames
        ]
        if not parts:
            raise DataError("no customer has an event by as_of; choose a later moment")
        return pl.concat(parts, how="diagonal_relaxed")

    scores = _with_reasons(
        _ranked(scored(None, 0), query, keys), keys, query, lambda only: scored(only, query.reasons)
    )
    for key, texts in zip(keys, (customer_ids_of, names_of), strict=False):
        named = texts(database, dataset.id, scores[key].unique().to_list())
        scores = scores.with_columns(pl.col(key).replace_strict(named, default=None, return_dtype=pl.String))
    return scores.drop_nulls("customer_id")  # deleted meanwhile


def _of_partition(
    model: HistoryModel,
    as_of: int,
    links_until: int,
    keys: list[str],
    only: pl.DataFrame | None,
    reasons: int,
    histories: Histories,
) -> list[pl.DataFrame]:
    subjects = model.everyone(histories.seen_from(links_until), as_of)
    codes = pl.DataFrame(
        dict(zip(keys, (subjects.histories.customers[subjects.who], subjects.counterpart), strict=False))
    )
    rows = np.arange(len(subjects))
    if only is not None:
        rows = np.sort(codes.with_row_index().join(only, on=keys, how="semi")["index"].to_numpy())
    return [
        codes[part].hstack(_frame(model.score(subjects.take(part), reasons)))
        for part in _slices(rows, reasons)
    ]


def _slices(rows: np.ndarray, reasons: int) -> Iterator[np.ndarray]:
    step = min(_ROWS_AT_ONCE, MAX_DETAILS // max(reasons, 1))
    return (rows[start : start + step] for start in range(0, len(rows), step))


def _with_reasons(
    scores: pl.DataFrame, keys: list[str], query: ExportQuery, explain: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    if not (asked := query.reasons * scores.height):
        return scores
    if asked > MAX_REASONS:
        raise DataError(
            f"rows times reasons is {asked:,}, over the limit of {MAX_REASONS:,}; "
            "ask for fewer reasons, or narrow the rows with top"
        )
    reasons = explain(scores.select(keys)).select(*keys, "^reason_[0-9]+$")
    return scores.join(reasons, on=keys, how="left", maintain_order="left")


def _frame(scores: Scores) -> pl.DataFrame:
    """Flat columns: one for each class and each reason."""
    columns = {name: values for name, values in scores.items() if name not in ("probabilities", "reasons")}
    if by_class := scores.get("probabilities"):
        columns |= {_CLASS + name: [row[name] for row in by_class] for name in by_class[0]}
    reasons = scores.get("reasons", [])
    for n in range(max(map(len, reasons), default=0)):
        worded = [f"{row[n]['text']} ({row[n]['direction']})" if n < len(row) else None for row in reasons]
        columns[f"reason_{n + 1}"] = worded
    return pl.DataFrame(columns, strict=False)


def _ranked(scores: pl.DataFrame, query: ExportQuery, ties: list[str]) -> pl.DataFrame:
    if "probability" not in scores:
        scores = scores.with_columns(probability=_class_probability(scores, query.rank_by))
    elif query.rank_by:
        raise DataError("rank_by names a class, and this model answers yes or no; leave it out")
    most = min(query.top or scores.height, math.ceil(round(scores.height * (query.top_share or 1), 6)))
    kept = scores.filter(pl.col("probability") >= (query.min_probability or 0))
    return kept.sort(["probability", *ties], descending=[True] + [False] * len(ties)).head(most)


def _class_probability(scores: pl.DataFrame, rank_by: str | None) -> pl.Expr:
    classes = {
        name.removeprefix(_CLASS): pl.lit(scores[name]) for name in scores.columns if name.startswith(_CLASS)
    }
    if rank_by is None:
        return pl.coalesce(pl.when(pl.col("label") == name).then(column) for name, column in classes.items())
    if rank_by not in classes:
        raise DataError(f"rank_by is {rank_by!r:.60}; use one of {', '.join(classes)}")
    return classes[rank_by]

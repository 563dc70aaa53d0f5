"""Scores of customers, and of pairs, from their events."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from buycast.database.engine import Database
from buycast.datasets.event_reads import names_of
from buycast.datasets.json_events import ParsedEvents
from buycast.scoring.schemas import ScoreRequest
from buycast.scoring.subjects import gather, read_rows
from buycast.times import parse_time
from buycast_models.errors import DataError
from buycast_models.events.histories import Subjects
from buycast_models.ids import code_of
from buycast_models.scorers.base import HistoryModel
from buycast_models.scorers.decisions import Scores, as_list

_COUNTERPARTS_RANKED = 10
_Suggestions = list[list[tuple[int, float]]]


def score_customers(
    database: Database, dataset: str, model: HistoryModel, request: ScoreRequest, sent: ParsedEvents | None
) -> tuple[Scores, int]:
    """The answer's fields, and the moment that they are for."""
    rows = request.rows
    if rows is None:
        rows = [{"customer_id": customer_id} for customer_id in sent.customer_ids.values()] if sent else []
    if request.suggestions and not model.suggests:
        raise DataError(
            "suggestions come from next_action and pair models, and this is neither; leave it out"
        )
    asked = read_rows(rows, model.per)
    as_of = None if request.as_of is None else parse_time(request.as_of, "as_of")
    parts, as_of, dataset_id = gather(database, dataset, asked, sent, as_of)
    alone = model.per is not None and not all(asked.counterparts)
    count = request.suggestions or (_COUNTERPARTS_RANKED if alone else 0)

    def scored(some: slice, subjects: Subjects) -> Scores:
        scores: Scores = {"customer_id": asked.customer_ids[some]}
        ranked = model.suggest(subjects, count) if count else []
        names = _names(database, dataset_id, ranked, sent) if count else {}
        if model.per:
            texts = asked.counterparts[some]
            codes = [code_of(text) for text in texts]
            if alone:  # such a row is answered for its likeliest counterpart
                likeliest = (likely[0][0] if likely else 0 for likely in ranked)
                codes = [code or best for code, best in zip(codes, likeliest, strict=True)]
            scores[model.per] = [text or names.get(code) for text, code in zip(texts, codes, strict=True)]
            subjects = replace(subjects, counterpart=np.array(codes, np.int64))
        scores |= model.score(subjects, request.reasons)
        scores["known"] = _known(subjects)
        if count:
            scores["suggestions"] = [_named(likely, str(model.suggests), names) for likely in ranked]
        return scores

    first, *more = [scored(*part) for part in parts] or [{}]
    if more:
        first = {name: [*chain(*(as_list(part[name]) for part in (first, *more)))] for name in first}
    return first, as_of


def _known(subjects: Subjects) -> list[bool]:
    offsets, times = subjects.histories.offsets.tolist(), subjects.histories.events["time"]
    rows = zip(subjects.who.tolist(), subjects.as_of.tolist(), strict=True)
    return [offsets[who] < offsets[who + 1] and times.item(offsets[who]) <= as_of for who, as_of in rows]


def _names(
    database: Database, dataset_id: int, ranked: _Suggestions, sent: ParsedEvents | None
) -> dict[int, str]:
    codes = list({int(code) for likely in ranked for code, _ in likely})
    return (sent.names if sent else {}) | names_of(database, dataset_id, codes)


def _named(likely: list[tuple[int, float]], field: str, names: dict[int, str]) -> list[dict[str, Any]]:
    return [{field: names[code], "probability": probability} for code, probability in likely if code in names]

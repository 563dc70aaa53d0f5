from functools import partial
from itertools import accumulate, chain, pairwise, repeat
from typing import Any

from buycast.database.engine import Database
from buycast.datasets.ingestion import store_events
from buycast.datasets.json_events import QUICK_EVENTS, ParsedEvents, parse_events
from buycast.scoring.customers import score_customers
from buycast.scoring.schemas import Row, ScoreRequest
from buycast.scoring.versions import LoadedVersion
from buycast.times import format_time
from buycast.web.routing import Call
from buycast_models.errors import DataError
from buycast_models.scorers.base import RowModel
from buycast_models.scorers.decisions import Scores, as_list

_QUICK_SECONDS = 0.001
_MOST_SHARING_ROWS = 16
Reply = dict[str, Any]


async def score(call: Call, version: LoadedVersion, request: ScoreRequest) -> Reply:
    """The reply, with `scores` as columns."""
    service, rows, events = call.service, request.rows, request.events
    if request.store:
        call.require("ingest")
    count = len(rows or events or ())
    heavy = count * version.seconds_a_row > _QUICK_SECONDS or len(events or ()) > QUICK_EVENTS
    slow = bool(heavy or request.reasons or request.suggestions)
    # A pair's row can change which fields the other rows get.
    plain = not (slow or events or version.model.per) and request.as_of is None
    if plain and rows and count <= _MOST_SHARING_ROWS:
        return await service.small_scores.take(version, rows)
    work = partial(_score, service.database, version, request)
    reply, sent = await service.compute_if(slow or may_wait(service.database, version), work)
    if sent and request.store:  # last, so that a request that is refused stores nothing
        reply["stored"] = await store_events(call, version.dataset, sent)
    return reply


def may_wait(database: Database, version: LoadedVersion) -> bool:
    """A read of SQLite never waits, but Postgres may."""
    return not (database.is_sqlite or isinstance(version.model, RowModel))


def score_together(
    database: Database, version: LoadedVersion, asked: list[list[Row]]
) -> list[Reply | Exception]:
    """For each request's rows, what they would get alone."""
    try:
        reply, _ = _score(database, version, ScoreRequest(rows=list(chain(*asked))))
    except Exception as error:
        if len(asked) == 1 or isinstance(error, database.outages):
            return [error] * len(asked)
        return [score_together(database, version, [rows])[0] for rows in asked]
    if len(asked) == 1:
        return [reply]
    columns = [(name, as_list(column)) for name, column in reply["scores"].items()]
    # Only an identifier is ever None, and it is left out where none of a request's rows has it.
    return [
        reply | {"scores": {name: own for name, whole in columns if (own := whole[a:b]).count(None) < b - a}}
        for a, b in pairwise(accumulate(map(len, asked), initial=0))
    ]


def as_rows(scores: Scores) -> list[dict[str, Any]]:
    return list(map(dict, map(zip, repeat(tuple(scores)), zip(*map(as_list, scores.values()), strict=True))))


def _score(
    database: Database, version: LoadedVersion, request: ScoreRequest
) -> tuple[Reply, ParsedEvents | None]:
    reply: Reply = {"model": version.name, "version": version.number, "as_of": None}
    if isinstance(version.model, RowModel):
        if request.rows is None or request.events:
            fields = ", ".join(list(version.model.inputs)[:30])
            raise DataError(
                f"this model was trained on a table, so it takes rows and no events; a row has {fields}"
            )
        reply["scores"] = version.model.score(request.rows, request.reasons) if request.rows else {}
        return reply, None
    if request.rows is None and not request.events:
        raise DataError('give rows such as [{"customer_id": "1"}], or events')
    sent = parse_events(request.events) if request.events else None
    if sent and sent.rejected and not request.store:
        raise DataError("events[{position}]: {cause}".format(**sent.rejected[0]))
    reply["scores"], as_of = score_customers(database, version.dataset, version.model, request, sent)
    reply["as_of"] = format_time(as_of)
    return reply, sent

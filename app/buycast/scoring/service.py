from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from buycast.database.engine import Database
from buycast.datasets.ingestion import store_events
from buycast.datasets.json_events import QUICK_EVENTS, ParsedEvents, parse_events
from buycast.scoring.customers import score_customers
from buycast.scoring.schemas import ScoreRequest
from buycast.scoring.versions import LoadedVersion
from buycast.times import format_time
from buycast.web.routing import Call
from buycast_models.errors import DataError
from buycast_models.scorers.base import RowModel
from buycast_models.scorers.decisions import Scores

_QUICK_SECONDS = 0.001


async def score(call: Call, version: LoadedVersion, request: ScoreRequest) -> dict[str, Any]:
    """The reply, with `scores` as columns."""
    if request.store:
        call.require("ingest")
    # A read of SQLite never waits, but Postgres may.
    may_wait = not call.database.is_sqlite and not isinstance(version.model, RowModel)
    heavy = len(request.rows or request.events or ()) * version.seconds_a_row > _QUICK_SECONDS
    slow = (
        may_wait
        or heavy
        or request.reasons
        or request.suggestions
        or len(request.events or ()) > QUICK_EVENTS
    )
    reply, sent = await call.service.compute_if(bool(slow), partial(_score, call.database, version, request))
    if sent and request.store:  # last, so that a request that is refused stores nothing
        reply["stored"] = await store_events(call, version.dataset, sent)
    return reply


def as_rows(scores: Scores) -> list[dict[str, Any]]:
    columns = [column.tolist() if isinstance(column, np.ndarray) else column for column in scores.values()]
    return list(map(dict, map(zip, repeat(tuple(scores)), zip(*columns, strict=True))))


def _score(
    database: Database, version: LoadedVersion, request: ScoreRequest
) -> tuple[dict[str, Any], ParsedEvents | None]:
    reply: dict[str, Any] = {"model": version.name, "version": version.number, "as_of": None}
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

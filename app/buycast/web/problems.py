"""Every error as an RFC 9457 problem, translated in this one place."""

import errno
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import orjson
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from buycast.database.engine import Database
from buycast.errors import Problem
from buycast.logs import log
from buycast.reading.limits import TooLarge
from buycast_models.errors import ArtifactError, DataError

MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "30"}, 503: {"Retry-After": "2"}}
_STATUSES: dict[type[Exception], int] = {TooLarge: 413, DataError: 422, ArtifactError: 409}
_FULL = ("disk is full", "no space left", "disk i/o error", "file too large")


class ProblemReply(BaseModel):
    type: str
    title: str
    status: int
    detail: str


def problem_reply(error: Exception, database: Database, path: str) -> Response:
    status, detail = _translate(error, database)
    # A detail may quote input, which can hold half of a surrogate pair.
    detail = detail.encode(errors="replace").decode()
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    if path.startswith("/v2"):  # where the Open Inference Protocol's clients look
        body["error"] = detail
    elif path.startswith("/segment"):
        body |= {"code": body["title"], "message": detail}
    headers = {**_HEADERS.get(status, {}), **(getattr(error, "headers", None) or {})}
    return Response(orjson.dumps(body), status, headers, MEDIA_TYPE)


def _translate(error: Exception, database: Database) -> tuple[int, str]:
    if isinstance(error, Problem):
        return error.status, str(error)
    if isinstance(error, RequestValidationError | ValidationError):
        return _invalid(error.errors())
    if isinstance(error, orjson.JSONDecodeError):
        return (
            422,
            f"the body is not valid JSON ({error}); send one object, with null in place of NaN or infinity",
        )
    if isinstance(error, HTTPException):
        if isinstance(error.__cause__, Problem | OSError):  # raised while FastAPI read the body
            return _translate(error.__cause__, database)
        return error.status_code, f"{error.detail}; /docs describes the routes"
    if isinstance(error, ClientDisconnect):
        return 400, "the request ended before its body did; send it again"
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return status, str(error)
    if _is_full(error, database):
        log.error("the disk is full")
        return 507, "the server's disk is full or cannot be written, and nothing was stored; free some space"
    if isinstance(error, database.outages):
        return 503, "the database is unavailable or busy; try again shortly"
    log.error("a request failed", exc_info=error)
    return 500, "an unexpected error; the server's log has its trace"


def _is_full(error: Exception, database: Database) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    return isinstance(error, (OSError, *database.outages)) and any(
        sign in str(error).lower() for sign in _FULL
    )


def _invalid(faults: Sequence[Any]) -> tuple[int, str]:
    """The input is not echoed: it may be huge, or hold what JSON cannot."""
    said = []
    for fault in faults[:5]:
        steps = [step for n, step in enumerate(fault["loc"]) if n or step != "body"]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step:.80}" for step in steps).lstrip(
            "."
        )
        if fault["type"] == "json_invalid":
            said.append(f"not valid JSON: {fault['ctx']['error']}")
        else:
            said.append(f"{place or 'the body, sent as application/json'}: {fault['msg']}")
    return 422, "; ".join(said)

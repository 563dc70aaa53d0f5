"""Every error as an RFC 9457 problem, translated in this one place."""

import errno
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
# Pydantic's own words for these name no remedy.
_WORDINGS = {
    "missing": "is missing; give it",
    "extra_forbidden": "is not a known field; correct it or leave it out",
    "too_long": "has more than the limit of {max_length:,} entries; send fewer at a time",
    "value_error": "{error}",
    "json_invalid": "is not valid JSON ({error}); send one object",
}
_FAULTS_SHOWN, _FAULTS_READ = 5, 50_000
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
    if isinstance(error, ValidationError) and error.error_count() > _FAULTS_READ:  # a kilobyte each
        return 422, f"the body has {error.error_count():,} unknown or bad fields; /docs describes it"
    if isinstance(error, RequestValidationError | ValidationError):
        return 422, "; ".join(map(_worded, error.errors()[:_FAULTS_SHOWN]))
    if isinstance(error, orjson.JSONDecodeError):
        return (
            422,
            f"the body is not valid JSON ({error}); send one object, with null in place of NaN or infinity",
        )
    if isinstance(error, RecursionError):  # from parsing a body, or from quoting a part of it
        return 422, "the body's JSON is nested too deeply; send it as /docs describes"
    if isinstance(error, HTTPException):
        if isinstance(
            error.__cause__, Problem | OSError | RecursionError
        ):  # raised while FastAPI read the body
            return _translate(error.__cause__, database)
        return error.status_code, f"{error.detail.rstrip('.')}; /docs describes the routes"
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


def _worded(fault: Any) -> str:
    """The input is not echoed: it may be huge, or hold what JSON cannot."""
    steps = [step for n, step in enumerate(fault["loc"]) if n or step != "body"]
    wording = _WORDINGS.get(fault["type"])
    said = wording.format(**fault.get("ctx", {})) if wording else fault["msg"]
    if not steps and fault["type"] != "value_error":
        return "the body must be one JSON object, sent with Content-Type: application/json"
    if not steps or isinstance(steps[0], int):  # FastAPI puts the offset of bad JSON here
        return f"the body: {said}"
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step:.80}" for step in steps)
    return f"{place[1:]}: {said}"

"""What every request passes through: its key, its size limit, its errors and its metrics.

It stands in front of FastAPI so that a body is never read before its key is checked.
"""

import time
from collections.abc import Sequence
from functools import lru_cache

import orjson
from fastapi import APIRouter
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from buycast.errors import BodyTooLarge
from buycast.logs import event
from buycast.monitoring.metrics import observe_request
from buycast.service import Service
from buycast.web.problems import problem_reply
from buycast.web.routing import Call, Headers
from buycast.web.rules import Rule, RuleBook

_JSON = (b"content-type", b"application/json")
_NUMPY = orjson.OPT_SERIALIZE_NUMPY


class Gateway:
    def __init__(self, app: ASGIApp, routers: Sequence[APIRouter], service: Service) -> None:
        self._app, self._service = app, service
        book = RuleBook(routers, service.settings)
        self._find = book.find
        self._find_direct = lru_cache(maxsize=1024)(book.find)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = time.perf_counter(), 0
        method, path = scope["method"], scope["path"]
        # Only POST paths are remembered: they are the busy ones, and none of them names a customer.
        rule, parameters = (self._find_direct if method == "POST" else self._find)(method, path)

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = status or message["status"]
            await send(message)

        try:
            if self._service.stale:
                await self._service.refresh()
            call = self._admit(rule, dict(scope["headers"]))
            if rule.direct:
                body = orjson.dumps(
                    await rule.direct(parameters, await _read(receive, rule), call), option=_NUMPY
                )
                headers = [_JSON, (b"content-length", b"%d" % len(body))]
                await send({"type": "http.response.start", "status": (status := 200), "headers": headers})
                await send({"type": "http.response.body", "body": body})
            else:
                scope["call"] = call
                await self._app(scope, _limited(receive, rule), send_and_note)
        except Exception as error:
            if status:  # too late to say so; breaking the connection marks the reply as incomplete
                raise
            await problem_reply(error, self._service.database, path)(scope, receive, send_and_note)
        seconds = time.perf_counter() - began
        observe_request(rule.label, status, seconds)
        if status >= 400 or not (rule.direct or method == "GET"):
            event("request", route=rule.label, status=status, seconds=round(seconds, 4))

    def _admit(self, rule: Rule, headers: Headers) -> Call:
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        call = Call(self._service, headers)
        if scheme.lower() == b"bearer":
            call.present(key)
        if rule.scope != "public":
            call.require(rule.scope)
        if int(headers.get(b"content-length", 0)) > rule.max_bytes:
            raise _too_large(rule)
        return call


def _too_large(rule: Rule) -> BodyTooLarge:
    return BodyTooLarge(f"the body is over this route's limit of {rule.max_bytes:,} bytes; send it in parts")


def _limited(receive: Receive, rule: Rule) -> Receive:
    """A body may come without a length, so it is counted too."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > rule.max_bytes:
            raise _too_large(rule)
        return message

    return counted


async def _read(receive: Receive, rule: Rule) -> bytes:
    parts, size = [], 0
    while (message := await receive())["type"] == "http.request":
        parts.append(message["body"])
        if (size := size + len(parts[-1])) > rule.max_bytes:
            raise _too_large(rule)
        if not message.get("more_body"):
            return b"".join(parts)
    raise ClientDisconnect

"""What the gateway needs to know of each route, taken from the route's own declaration."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, get_type_hints

import orjson
from fastapi import APIRouter
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, create_model

from buycast.settings import Settings
from buycast.web.routing import MAX_JSON_BYTES, MAX_SETTINGS_BYTES, Call

Parameters = tuple[tuple[str, str], ...]
Direct = Callable[[Parameters, bytes, Call], Awaitable[Any]]


@dataclass(frozen=True, slots=True)
class Rule:
    label: str  # the method and the path's template, which holds nothing that a caller sent
    scope: str  # empty where any key will do
    max_bytes: int = MAX_SETTINGS_BYTES
    direct: Direct | None = None


_UNKNOWN_API_ROUTE = Rule("other", "")
_PAGE = Rule("other", "public")


def scope_of(route: APIRoute) -> str:
    return (route.openapi_extra or {}).get("x-scope", "admin")


class RuleBook:
    def __init__(self, routers: Sequence[APIRouter], settings: Settings) -> None:
        self._rules = [
            (method, route.path_regex, _rule(method, route, settings))
            for router in routers
            for route in router.routes
            if isinstance(route, APIRoute)
            for method in route.methods or ()
        ]

    def find(self, method: str, path: str) -> tuple[Rule, Parameters]:
        method = "GET" if method == "HEAD" else method  # FastAPI answers both with one handler
        for allowed, pattern, rule in self._rules:
            if method == allowed and (match := pattern.match(path)):
                return rule, tuple(match.groupdict().items())
        return (_UNKNOWN_API_ROUTE if path.startswith(("/v1", "/v2")) else _PAGE), ()


def _rule(method: str, route: APIRoute, settings: Settings) -> Rule:
    extra = route.openapi_extra or {}
    max_bytes = MAX_JSON_BYTES if extra.get("x-direct") else MAX_SETTINGS_BYTES
    if extra.get("x-upload"):
        max_bytes = settings.max_upload_bytes
    return Rule(
        f"{method} {route.path_format}",
        scope_of(route),
        max_bytes,
        _direct(route) if extra.get("x-direct") else None,
    )


def _direct(route: APIRoute) -> Direct:
    """Call the endpoint with its arguments validated by its own annotations, as FastAPI would."""
    hints = get_type_hints(route.endpoint, include_extras=True)
    in_path: dict[str, Any] = {name: hints[name] for name in route.param_convertors}
    path_model, validate_body = (
        create_model("Path", **in_path),
        TypeAdapter(hints["body"]).validator.validate_python,
    )
    decode = getattr(hints["body"], "decode", lambda body, _: orjson.loads(body))

    @lru_cache(maxsize=1024)
    def validate_path(parameters: Parameters) -> dict[str, Any]:
        return dict(path_model(**dict(parameters)))

    def run(parameters: Parameters, body: bytes, call: Call) -> Awaitable[Any]:
        return route.endpoint(
            **validate_path(parameters), body=validate_body(decode(body, call.headers)), call=call
        )

    return run

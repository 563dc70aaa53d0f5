from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp

from buycast.database.migrate import open_database
from buycast.service import Service
from buycast.settings import Settings
from buycast.web.gateway import Gateway
from buycast.web.openapi import add_keys_and_problems
from buycast.web.warm_up import warm_up

# The packages whose `routes.py` has a `router`, in the order of the docs.
_FEATURES = (
    "datasets",
    "tgi",
    "jobs",
    "scoring",
    "registry",
    "quality",
    "schedules",
    "keys",
    "segment",
    "inference",
    "monitoring",
    "dashboard",
)
_DESCRIPTION = """Upload orders or stream events, train a model, and ask it about customers.

Press **Authorize** and give your key. The examples run as they are against `buycast demo`."""


def create_app(settings: Settings) -> ASGIApp:
    service = Service(settings, open_database(settings))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        service.start()
        service.compute(warm_up)
        yield
        service.close()

    api = FastAPIOffline(
        title="buycast",
        version=version("buycast"),
        description=_DESCRIPTION,
        redoc_url=None,
        lifespan=lifespan,
        redirect_slashes=False,
        strict_content_type=False,  # it guards cookies, and there are none
        # A second file would be dropped without a word, and each part may wait in memory.
        form_limits={"max_files": 1, "max_fields": 10},
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},
    )
    routers = [import_module(f"buycast.{feature}.routes").router for feature in _FEATURES]
    for router in routers:
        api.include_router(router)
    for kind in (HTTPException, RequestValidationError, Exception):
        api.add_exception_handler(kind, _leave_to_gateway)
    generate = api.openapi

    def openapi() -> dict[str, Any]:
        if "securitySchemes" not in (document := generate())["components"]:
            add_keys_and_problems(document)
        return document

    api.openapi = openapi  # type: ignore[method-assign]
    return Gateway(api, routers, service)


async def _leave_to_gateway(_: Request, error: Exception) -> Response:
    raise error

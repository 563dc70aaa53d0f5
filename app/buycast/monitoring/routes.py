from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from buycast.database.revision import current_revision
from buycast.monitoring.metrics import exposition
from buycast.web.routing import Caller, access

router = APIRouter(tags=["monitoring"])


class Health(BaseModel):
    status: str = "ok"


@router.get("/healthz", summary="Whether the process is up", openapi_extra=access("public"))
async def healthz() -> Health:
    return Health()


@router.get("/readyz", summary="Whether the database answers", openapi_extra=access("public"))
def readyz(call: Caller) -> Health:
    current_revision(call.database)
    return Health()


@router.get(
    "/metrics", summary="Prometheus metrics", response_class=PlainTextResponse, openapi_extra=access("score")
)
def metrics(call: Caller) -> PlainTextResponse:
    return PlainTextResponse(exposition(call.database), media_type="text/plain; version=0.0.4")

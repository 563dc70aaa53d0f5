import base64
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path

from buycast.datasets.ingestion import store_events
from buycast.segment.schemas import Accepted, Call
from buycast.segment.service import parse_messages
from buycast.web.routing import Caller, Headers, ScratchName, access

router = APIRouter(prefix="/segment/{dataset}/v1", tags=["segment"])

CallType = Annotated[
    Literal["track", "identify", "alias", "page", "screen", "group", "batch"], Path(examples=["track"])
]


@router.post(
    "/{type}",
    summary="Take a call from a Segment client",
    response_model=Accepted,
    openapi_extra=access("public", direct=True) | {"security": [{"key": []}]},
)
async def segment_call(dataset: ScratchName, type: CallType, body: Call, call: Caller) -> dict[str, Any]:
    """Set the client's host to `/segment/{dataset}` on this server, and its write key to an `ingest` key."""
    if not call.scopes:
        call.present(body.write_key.encode() if body.write_key else _basic_user(call.headers))
    call.require("ingest")
    messages = body.batch if type == "batch" else [{**(body.model_extra or {}), "type": type}]
    parsed = await call.service.compute(partial(parse_messages, messages))
    return {"success": True, **await store_events(call, dataset, parsed)}


def _basic_user(headers: Headers) -> bytes:
    with suppress(ValueError):
        return base64.b64decode(headers.get(b"authorization", b"").partition(b" ")[2]).partition(b":")[0]
    return b""

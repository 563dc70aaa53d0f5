from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from buycast.scoring import service
from buycast.scoring.schemas import ExportQuery, ScoreReply, ScoreRequest
from buycast.web.routing import Caller, ModelName, access

router = APIRouter(prefix="/v1/models", tags=["scoring"])

_MEDIA_TYPES = {"csv": "text/csv", "parquet": "application/vnd.apache.parquet", "json": "application/json"}


@router.post(
    "/{model}/score",
    summary="Score rows",
    response_model=ScoreReply,
    openapi_extra=access("score", direct=True),
)
async def score(model: ModelName, body: ScoreRequest, call: Caller) -> dict[str, Any]:
    reply = await service.score(call, await call.service.version(model, body.version), body)
    reply["scores"] = service.as_rows(reply["scores"])
    return reply


@router.get(
    "/{model}/scores",
    summary="Download everyone's scores, highest first",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
    openapi_extra=access("score"),
)
async def export(model: ModelName, query: Annotated[ExportQuery, Query()], call: Caller) -> StreamingResponse:
    from buycast.scoring.downloads import encode  # polars is slow to import
    from buycast.scoring.export import ranked_scores

    version = await call.service.version(model, query.version)
    async with call.service.bulk:
        scores = await run_in_threadpool(ranked_scores, call.database, version, query)
    name = f"{model}-v{version.number}.{query.format}"
    return StreamingResponse(
        encode(scores, query.format),
        media_type=_MEDIA_TYPES[query.format],
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )

from typing import Annotated, Any

from fastapi import APIRouter, Path

from buycast.database.revision import current_revision
from buycast.inference import service
from buycast.inference.schemas import InferenceReply, InferenceRequest, ModelMetadata, ServerMetadata
from buycast.web.routing import Caller, ModelName, VersionNumber, access

router = APIRouter(prefix="/v2", tags=["open inference protocol"])

Number = Annotated[VersionNumber, Path(examples=[1])]
_SCORE, _DIRECT = access("score"), access("score", direct=True)


@router.get("", summary="Describe the server", openapi_extra=_SCORE)
def server_metadata() -> ServerMetadata:
    return service.server_metadata()


@router.get("/health/live", summary="Whether the server is up", openapi_extra=_SCORE)
async def server_live() -> dict[str, bool]:
    return {"live": True}


@router.get("/health/ready", summary="Whether the server is ready", openapi_extra=_SCORE)
def server_ready(call: Caller) -> dict[str, bool]:
    current_revision(call.database)
    return {"ready": True}


@router.get("/models/{model}", summary="Describe the live version's tensors", openapi_extra=_SCORE)
async def model_metadata(model: ModelName, call: Caller) -> ModelMetadata:
    return await service.model_metadata(call, model, None)


@router.get("/models/{model}/versions/{n}", summary="Describe a version's tensors", openapi_extra=_SCORE)
async def version_metadata(model: ModelName, n: Number, call: Caller) -> ModelMetadata:
    return await service.model_metadata(call, model, n)


@router.get("/models/{model}/ready", summary="Whether the live version can score", openapi_extra=_SCORE)
async def model_ready(model: ModelName, call: Caller) -> dict[str, str | bool]:
    return {"name": (await call.service.version(model, None)).name, "ready": True}


@router.get("/models/{model}/versions/{n}/ready", summary="Whether a version can score", openapi_extra=_SCORE)
async def version_ready(model: ModelName, n: Number, call: Caller) -> dict[str, str | bool]:
    return {"name": (await call.service.version(model, n)).name, "ready": True}


@router.post(
    "/models/{model}/infer",
    summary="Score with the live version",
    response_model=InferenceReply,
    openapi_extra=_DIRECT,
)
async def infer(model: ModelName, body: InferenceRequest, call: Caller) -> dict[str, Any]:
    return await service.infer(call, model, None, body)


@router.post(
    "/models/{model}/versions/{n}/infer",
    summary="Score with a version",
    response_model=InferenceReply,
    openapi_extra=_DIRECT,
)
async def infer_version(model: ModelName, n: Number, body: InferenceRequest, call: Caller) -> dict[str, Any]:
    return await service.infer(call, model, n, body)

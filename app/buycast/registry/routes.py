from typing import Annotated

from fastapi import APIRouter, Path

from buycast.registry import service
from buycast.registry.schemas import LiveRequest, Model, Models, Version
from buycast.web.routing import Caller, ModelName, ScratchName, VersionNumber, access

router = APIRouter(prefix="/v1/models", tags=["models"])


@router.get("", summary="List the models", openapi_extra=access("score"))
def list_models(call: Caller) -> Models:
    return Models(models=service.list_models(call.database))


@router.get("/{model}", summary="Describe a model and its versions", openapi_extra=access("score"))
def get_model(model: ModelName, call: Caller) -> Model:
    return service.get_model(call.database, model)


@router.get("/{model}/versions/{n}", summary="Describe a version", openapi_extra=access("score"))
def get_version(model: ModelName, n: Annotated[VersionNumber, Path(examples=[1])], call: Caller) -> Version:
    return service.get_version(call.database, model, n)


@router.put("/{model}/live", summary="Promote a version, or roll back to one")
def promote(model: ModelName, body: LiveRequest, call: Caller) -> Model:
    service.promote(call.database, model, body.version)
    return service.get_model(call.database, model)


@router.delete("/{model}/versions/{n}", status_code=204, summary="Delete a version that is not live")
def delete_version(model: ScratchName, n: Annotated[VersionNumber, Path(examples=[2])], call: Caller) -> None:
    service.delete_version(call.database, model, n)


@router.delete("/{model}", status_code=204, summary="Delete a model with all its versions")
def delete_model(model: ScratchName, call: Caller) -> None:
    service.delete_model(call.database, model)

from fastapi import APIRouter

from buycast.schedules import service
from buycast.schedules.schemas import Schedule, ScheduleRequest
from buycast.web.routing import Caller, ModelName

router = APIRouter(prefix="/v1/models/{model}/schedule", tags=["training"])


@router.put("", summary="Retrain at an interval")
def set_schedule(model: ModelName, body: ScheduleRequest, call: Caller) -> Schedule:
    return service.set_schedule(call.database, model, body.every_hours)


@router.get("", summary="When the model is retrained")
def get_schedule(model: ModelName, call: Caller) -> Schedule:
    return service.get_schedule(call.database, model)


@router.delete("", status_code=204, summary="Stop retraining")
def delete_schedule(model: ModelName, call: Caller) -> None:
    service.delete_schedule(call.database, model)

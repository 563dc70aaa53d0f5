from fastapi import APIRouter

from buycast.jobs.schemas import Job
from buycast.quality import service
from buycast.quality.schemas import Quality
from buycast.web.routing import Caller, ModelName, access

router = APIRouter(prefix="/v1/models/{model}/quality", tags=["models"])


@router.get("", summary="How versions did after they went live", openapi_extra=access("score"))
def get_quality(model: ModelName, call: Caller) -> Quality:
    return service.get_quality(call.database, model)


@router.post("", status_code=202, summary="Measure live quality now, without waiting for the hourly check")
def assess(model: ModelName, call: Caller) -> Job:
    return service.submit_assessment(call.database, call.settings, model)

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool

from buycast.tgi.schemas import Tgi, TgiQuery
from buycast.web.routing import Caller, DatasetName, access

router = APIRouter(prefix="/v1/datasets", tags=["datasets"])


@router.get("/{dataset}/tgi", summary="Preferences against the population", openapi_extra=access("score"))
async def get_tgi(dataset: DatasetName, query: Annotated[TgiQuery, Query()], call: Caller) -> Tgi:
    """From events' categories or else brands, or from a table with a column of counts for each category."""
    from buycast.tgi.service import dataset_tgi  # polars is slow to import

    async with call.service.bulk:
        return await run_in_threadpool(dataset_tgi, call.database, dataset, query)

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, BackgroundTasks, Form, Path

from buycast.datasets import erasure, ingestion, service
from buycast.datasets.json_events import QUICK_EVENTS, parse_events
from buycast.datasets.schemas import (
    Dataset,
    Datasets,
    Deleted,
    EventsRequest,
    ItemsRequest,
    ItemsStored,
    LinksRequest,
    LinksStored,
    Preview,
    Receipt,
    Upload,
)
from buycast.web.routing import Caller, DatasetName, ScratchName, access

router = APIRouter(prefix="/v1", tags=["datasets"])

UploadForm = Annotated[Upload, Form(media_type="multipart/form-data")]


@router.post(
    "/datasets/{dataset}/files",
    summary="Import a file",
    response_model_exclude_none=True,
    openapi_extra=access("ingest", upload=True),
)
def upload_file(dataset: ScratchName, form: UploadForm, call: Caller, later: BackgroundTasks) -> Receipt:
    from buycast.datasets.uploads import import_file  # polars is slow to import

    later.add_task(call.database.checkpoint)
    return import_file(call.database, call.settings, dataset, form.file.file, form.options)


@router.post(
    "/preview",
    summary="See how a file would be read, storing nothing",
    response_model_exclude_none=True,
    openapi_extra=access("ingest", upload=True),
)
def preview_file(form: UploadForm, call: Caller) -> Preview:
    from buycast.datasets.uploads import preview_file

    return preview_file(call.settings, form.file.file, form.options)


@router.post(
    "/datasets/{dataset}/events",
    summary="Store events",
    response_model=Receipt,
    openapi_extra=access("ingest", direct=True),
)
async def send_events(dataset: ScratchName, body: EventsRequest, call: Caller) -> dict[str, Any]:
    parsed = await call.service.compute_if(
        len(body.events) > QUICK_EVENTS, partial(parse_events, body.events)
    )
    return await ingestion.store_events(call, dataset, parsed)


@router.post(
    "/datasets/{dataset}/links",
    summary="Link visitors to customers",
    response_model=LinksStored,
    openapi_extra=access("ingest", direct=True),
)
async def link_visitors(dataset: ScratchName, body: LinksRequest, call: Caller) -> dict[str, Any]:
    changed = await call.service.write(lambda: ingestion.link_visitors(call.database, dataset, body.links))
    return {"changed": changed}


@router.post(
    "/datasets/{dataset}/items",
    summary="Set items' attributes",
    response_model=ItemsStored,
    openapi_extra=access("ingest", direct=True),
)
async def set_items(dataset: ScratchName, body: ItemsRequest, call: Caller) -> dict[str, Any]:
    stored = await call.service.write(lambda: ingestion.store_items(call.database, dataset, body.items))
    return {"items_stored": stored}


@router.get("/datasets", summary="List the datasets")
def list_datasets(call: Caller) -> Datasets:
    return Datasets(datasets=[Dataset.of(stored) for stored in service.list_datasets(call.database)])


@router.get("/datasets/{dataset}", summary="Describe a dataset")
def get_dataset(dataset: DatasetName, call: Caller) -> Dataset:
    return Dataset.of(service.get_dataset(call.database, dataset))


@router.delete("/datasets/{dataset}/customers/{customer_id:path}", summary="Delete a customer")
def delete_customer(
    dataset: ScratchName, customer_id: Annotated[str, Path(min_length=1, examples=["17850"])], call: Caller
) -> Deleted:
    return Deleted(rows_deleted=erasure.delete_customer(call.database, dataset, customer_id))


@router.delete("/datasets/{dataset}", status_code=204, summary="Delete a dataset")
def delete_dataset(dataset: ScratchName, call: Caller) -> None:
    service.delete_dataset(call.database, dataset)

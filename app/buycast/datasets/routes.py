from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Path, UploadFile

from buycast.datasets import erasure, ingestion, service
from buycast.datasets.json_events import QUICK_EVENTS, parse_events
from buycast.datasets.schemas import (
    Dataset,
    Datasets,
    Deleted,
    EventsRequest,
    ItemsRequest,
    LinksRequest,
    Preview,
    Receipt,
)
from buycast.reading.options import ReadOptions
from buycast.web.routing import Caller, DatasetName, ScratchName, access

router = APIRouter(prefix="/v1", tags=["datasets"])

Upload = Annotated[UploadFile, File(description="CSV, xlsx, Parquet or JSON Lines, also gzipped.")]
Options = Annotated[
    str, Form(description=f"JSON with any of: {', '.join(ReadOptions.model_fields)}.", examples=["{}"])
]


@router.post(
    "/datasets/{dataset}/files",
    summary="Import a file",
    response_model_exclude_none=True,
    openapi_extra=access("ingest", upload=True),
)
def upload_file(dataset: ScratchName, file: Upload, call: Caller, options: Options = "{}") -> Receipt:
    from buycast.datasets.uploads import import_file  # polars is slow to import

    return import_file(
        call.database, call.settings, dataset, file.file, ReadOptions.model_validate_json(options)
    )


@router.post(
    "/preview",
    summary="See how a file would be read, storing nothing",
    response_model_exclude_none=True,
    openapi_extra=access("ingest", upload=True),
)
def preview_file(file: Upload, call: Caller, options: Options = "{}") -> Preview:
    from buycast.datasets.uploads import preview_file

    return preview_file(call.settings, file.file, ReadOptions.model_validate_json(options))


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
    status_code=204,
    summary="Link visitors to customers",
    openapi_extra=access("ingest"),
)
def link_visitors(dataset: ScratchName, body: LinksRequest, call: Caller) -> None:
    ingestion.link_visitors(call.database, dataset, body.links)


@router.post(
    "/datasets/{dataset}/items",
    status_code=204,
    summary="Set items' attributes",
    openapi_extra=access("ingest"),
)
def set_items(dataset: ScratchName, body: ItemsRequest, call: Caller) -> None:
    ingestion.store_items(call.database, dataset, body.items)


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

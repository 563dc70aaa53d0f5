"""Tensors to rows, and scores to tensors."""

from importlib.metadata import version as installed_version
from itertools import chain
from math import prod
from typing import Any

import orjson

from buycast.inference.schemas import InferenceRequest, ModelMetadata, ServerMetadata, Tensor, TensorInfo
from buycast.scoring.schemas import ScoreRequest
from buycast.scoring.service import as_rows, score
from buycast.scoring.trial import describe_inputs
from buycast.web.routing import MAX_ROWS, Call
from buycast_models.errors import DataError
from buycast_models.scorers.base import Model
from buycast_models.scorers.decisions import Scores, as_list

MAX_VALUES = 4_000_000
_INPUT_TYPES = {"number": "FP64", "boolean": "BOOL", "text": "BYTES"}
_OUTPUT_TYPES = {float: "FP64", bool: "BOOL"}


def server_metadata() -> ServerMetadata:
    return ServerMetadata(version=installed_version("buycast"))


async def model_metadata(call: Call, name: str, number: int | None) -> ModelMetadata:
    version = await call.service.version(name, number)
    described = describe_inputs(version.model)
    trial = await score(call, version, ScoreRequest(rows=[described["example"]]))
    return ModelMetadata(
        name=name,
        versions=[str(version.number)],
        inputs=[
            TensorInfo(name=n, datatype=_INPUT_TYPES[kind], shape=[-1])
            for n, kind in described["inputs"].items()
        ],
        outputs=[
            TensorInfo(**tensor | {"shape": [-1, *tensor["shape"][1:]]})
            for tensor in _tensors(trial["scores"])
        ],
    )


async def infer(call: Call, name: str, number: int | None, request: InferenceRequest) -> dict[str, Any]:
    version = await call.service.version(name, number)
    columns = _columns(request.inputs, version.model)
    sizes = {len(column) for column in columns.values()}
    if len(sizes) > 1 or not 0 < max(sizes) <= MAX_ROWS:
        raise DataError(
            f"the inputs have {sorted(sizes)[:5]} rows; give each the same number, from 1 to {MAX_ROWS:,}"
        )
    rows = as_rows(columns)
    as_of = request.parameters.as_of if request.parameters else None
    outputs = _tensors((await score(call, version, ScoreRequest(rows=rows, as_of=as_of)))["scores"])
    if request.outputs:
        by_name = {tensor["name"]: tensor for tensor in outputs}
        if unknown := [wanted.name for wanted in request.outputs if wanted.name not in by_name]:
            raise DataError(f"there is no output {unknown[0]!r:.60}; ask for {', '.join(by_name)}")
        outputs = [by_name[name] for name in dict.fromkeys(wanted.name for wanted in request.outputs)]
    reply = {"model_name": name, "model_version": str(version.number), "outputs": outputs}
    return reply | {"id": request.id} if request.id else reply


def _columns(tensors: list[Tensor], model: Model) -> dict[str, list[Any]]:
    if (values := sum(prod(tensor.shape) for tensor in tensors)) > MAX_VALUES:
        raise DataError(
            f"the shapes hold {values:,} values, over the limit of {MAX_VALUES:,}; send fewer rows"
        )
    if wide := [tensor for tensor in tensors if prod(tensor.shape[1:]) > 1]:
        if len(tensors) > 1:
            raise DataError(
                f"input {wide[0].name!r:.60} is a matrix; send it alone, or an input for each field"
            )
        return _matrix_columns(wide[0], list(describe_inputs(model)["inputs"]))
    columns = {tensor.name: _flat(tensor) for tensor in tensors}
    if len(columns) < len(tensors):
        raise DataError("two inputs have one name; send each field once")
    return columns


def _flat(tensor: Tensor) -> list[Any]:
    data = tensor.data
    if data and isinstance(data[0], list) and all(isinstance(row, list) for row in data):
        data = list(chain.from_iterable(data))
    if len(data) != prod(tensor.shape):
        raise DataError(
            f"input {tensor.name!r:.60} has {len(data)} values, which does not fit its shape {tensor.shape}"
        )
    return data


def _matrix_columns(tensor: Tensor, fields: list[str]) -> dict[str, list[Any]]:
    if tensor.shape[1] != len(fields):
        raise DataError(
            f"the matrix has {tensor.shape[1]} columns; it needs {len(fields)}: {', '.join(fields[:50])}"
        )
    data = _flat(tensor)
    return {field: data[n :: len(fields)] for n, field in enumerate(fields)}


def _tensors(scores: Scores) -> list[dict[str, Any]]:
    tensors = []
    for name, column in scores.items():
        data = as_list(column)
        tensor: dict[str, Any] = {
            "name": name,
            "datatype": _OUTPUT_TYPES.get(type(data[0]), "BYTES"),
            "shape": [len(data)],
            "data": data,
        }
        if name == "probabilities":
            tensor |= {
                "datatype": "FP64",
                "shape": [len(data), len(data[0])],
                "parameters": {"classes": orjson.dumps(list(data[0])).decode()},
            }
            tensor["data"] = [value for row in data for value in row.values()]
        elif tensor["datatype"] == "BYTES":
            tensor["data"] = [value or "" for value in data]
        if name != "suggestions":
            tensors.append(tensor)
    return tensors

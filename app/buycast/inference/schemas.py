from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, Field, InstanceOf, WithJsonSchema

from buycast.inference.binary import decode_request
from buycast.scoring.schemas import Moment

_EXAMPLE = {"inputs": [{"name": "customer_id", "datatype": "BYTES", "shape": [1], "data": ["C000500"]}]}


class TensorInfo(BaseModel):
    name: str
    datatype: str
    shape: list[int]


class Tensor(TensorInfo):
    shape: list[Annotated[int, Field(ge=0, lt=2**31)]] = Field(max_length=2)
    data: Annotated[InstanceOf[list], WithJsonSchema({"type": "array", "items": {}})]
    parameters: dict[str, Any] | None = None


class RequestedOutput(BaseModel):
    name: str


class Parameters(BaseModel):
    as_of: Moment | None = None


class InferenceRequest(BaseModel, json_schema_extra={"examples": [_EXAMPLE]}):
    """A tensor for each field, or one matrix whose columns are the model's inputs in order."""

    id: str | None = None
    inputs: list[Tensor] = Field(min_length=1, max_length=2000)
    outputs: list[RequestedOutput] | None = Field(None, max_length=2000)
    parameters: Parameters | None = None

    decode: ClassVar = staticmethod(decode_request)


class InferenceReply(BaseModel, protected_namespaces=()):
    model_name: str
    model_version: str
    id: str | None = None
    outputs: list[Tensor]


class ModelMetadata(BaseModel):
    name: str
    versions: list[str]
    platform: str = "buycast"
    inputs: list[TensorInfo]
    outputs: list[TensorInfo]


class ServerMetadata(BaseModel):
    name: str = "buycast"
    version: str
    extensions: list[str] = []

"""Inputs sent as bytes after the JSON, which is what tritonclient does unless told otherwise."""

from typing import Any

import numpy as np
import orjson

from buycast.web.routing import Headers
from buycast_models.errors import DataError

_DTYPES = {"BOOL": "?"} | {
    f"{name}{bits}": f"<{letter}{bits // 8}"
    for name, letter in (("INT", "i"), ("UINT", "u"), ("FP", "f"))
    for bits in (8, 16, 32, 64)
}


def decode_request(body: bytes, headers: Headers) -> Any:
    length = headers.get(b"inference-header-content-length")
    if length is None:
        return orjson.loads(body)
    try:
        request, rest = orjson.loads(body[: int(length)]), memoryview(body)[int(length) :]
        for tensor in request["inputs"]:
            if (size := tensor.get("parameters", {}).get("binary_data_size")) is not None:
                tensor["data"], rest = _values(rest[:size], tensor["datatype"]), rest[size:]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise DataError(
            "the binary tensors do not match the JSON before them; send the data as JSON"
        ) from None
    return request


def _values(data: memoryview, datatype: str) -> list[Any]:
    if datatype != "BYTES":
        # NaN is how an array marks a gap.
        return [
            None if value != value else value for value in np.frombuffer(data, _DTYPES[datatype]).tolist()
        ]
    texts = []
    while data:
        end = 4 + int.from_bytes(data[:4], "little")
        if end > len(data):
            raise ValueError
        texts.append(str(data[4:end], "utf-8"))
        data = data[end:]
    return texts

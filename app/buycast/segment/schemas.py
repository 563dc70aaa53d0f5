import zlib
from typing import Any

import orjson
from pydantic import BaseModel, Field

from buycast.datasets.schemas import Receipt
from buycast.errors import BodyTooLarge
from buycast.web.routing import MAX_ROWS, Headers
from buycast_models.errors import DataError

# Twice what Segment itself takes in a batch. The key may be in the body, so this much is parsed for anyone.
_MAX_BYTES = 2**20
_EXAMPLE = {"userId": "17850", "event": "Product Viewed", "properties": {"product_id": "mug", "price": 12.5}}


class Call(BaseModel, extra="allow", json_schema_extra={"examples": [_EXAMPLE]}):
    """One of Segment's messages, or a `batch` of them."""

    write_key: str | None = Field(None, alias="writeKey")
    batch: list[Any] = Field([], max_length=MAX_ROWS)

    @staticmethod
    def decode(body: bytes, headers: Headers) -> Any:
        if headers.get(b"content-encoding") == b"gzip":
            try:
                body = zlib.decompressobj(wbits=31).decompress(body, _MAX_BYTES + 1)
            except zlib.error:
                raise DataError("the body is not gzip, although Content-Encoding says so") from None
        if len(body) > _MAX_BYTES:
            raise BodyTooLarge(f"the body is over {_MAX_BYTES:,} bytes; send smaller batches")
        return orjson.loads(body)


class Accepted(Receipt):
    """An order counts as a row for each product, and a rejection's position is that of its message."""

    success: bool

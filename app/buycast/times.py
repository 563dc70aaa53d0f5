"""Times are microseconds since 1970 inside buycast, and RFC 3339 outside."""

import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Annotated

from pydantic import PlainSerializer, WithJsonSchema

from buycast_models.errors import DataError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_YEAR_3000 = 32_503_680_000_000_000
# As seconds this is the year 5138, so a larger Unix time is in milliseconds.
_MILLISECONDS_FROM = 1e11


def now() -> int:
    return time.time_ns() // 1000


def parse_time(value: object, field: str) -> int:
    """An RFC 3339 time, taken as UTC if it has no offset, or Unix seconds or milliseconds."""
    microseconds = -1
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value.upper())
            microseconds = (
                (moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH
            ) // _MICROSECOND
        except ValueError:
            pass
    elif isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _YEAR_3000:
        microseconds = round(value * (1000 if value >= _MILLISECONDS_FROM else 1_000_000))
    if not 0 <= microseconds < _YEAR_3000:
        raise DataError(f"{field} is {value!r:.60}; give a time since 1970 such as 2025-05-11T09:55:16Z")
    return microseconds


@lru_cache(maxsize=1024)
def format_time(microseconds: int) -> str:
    return (_EPOCH + timedelta(microseconds=microseconds)).isoformat().replace("+00:00", "Z")


Time = Annotated[
    int,
    PlainSerializer(format_time, return_type=str),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]

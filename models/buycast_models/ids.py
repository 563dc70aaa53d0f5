"""What makes two ids the same, and the integer code that stands for one in arrays."""

import re
from unicodedata import normalize

from xxhash import xxh3_64_intdigest

from buycast_models.errors import DataError

MAX_ID_LENGTH = 512
_WHOLE_DECIMAL = re.compile(r"(-?\d+)\.0+")


def canonical_id(value: object) -> str:
    """Spell an id one way, whatever type it arrived as. A missing id is empty.

    >>> [canonical_id(value) for value in (42, 42.0, " 42.0", "007", None)]
    ['42', '42', '42', '007', '']
    """
    if isinstance(value, str):
        text = value.strip()
        if len(text) > MAX_ID_LENGTH or "\0" in text:
            raise DataError(f"an id must be at most {MAX_ID_LENGTH} characters long, with no NUL character")
        if not text.isascii():  # an accent is one character or two, depending on the sender
            text = normalize("NFC", text)
        whole = text.endswith("0") and _WHOLE_DECIMAL.fullmatch(text)
        return whole[1] if whole else text
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise DataError("an id must be text or a number")
    if isinstance(value, float) and not abs(value) < 2**53:
        raise DataError(f"the id {value} has lost digits as a floating-point number; send it as text")
    return canonical_id(str(value))


def code_of(text: str) -> int:
    """A canonical id's positive 63-bit code, or 0 for none. Stored data depends on this function.

    A hash lets any replica code an id without asking the database. E-mail addresses ignore letter case.
    """
    if not text:
        return 0
    return xxh3_64_intdigest((text.lower() if "@" in text else text).encode()) >> 1

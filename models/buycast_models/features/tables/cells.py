"""What one cell of a table means, whether it arrives as text or as a JSON value."""

import math
import re

from buycast_models.errors import DataError

TRUTH = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0}
_DECIMAL = re.compile(r"(-?\d+)\.(\d*?)0*")


def read_number(value: object) -> float:
    """A finite number, or NaN for a gap."""
    if value is None or value == "":
        return math.nan
    try:
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            number = float(value)
            if math.isfinite(number):
                return number
    except (ValueError, OverflowError):
        pass
    raise DataError("send a finite number, or null for a gap")


def level_key(value: object) -> str:
    """One spelling for all that mean the same category. A gap is empty.

    >>> [level_key(value) for value in (3, 3.0, "3.00", "007", True, " TRUE", "2.50", None)]
    ['3', '3', '3', '007', 'true', 'true', '2.5', '']
    """
    if value is None:
        return ""
    usable = math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int)
    if not usable or value == "NaN":
        raise DataError("send text, a finite number, true or false, or null for a gap")
    key = str(value).strip().casefold()
    decimal = "." in key and _DECIMAL.fullmatch(key)
    return f"{decimal[1]}.{decimal[2]}".removesuffix(".") if decimal else key

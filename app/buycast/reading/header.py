"""Which of a file's first rows names the columns."""

import re
from statistics import mode

from buycast.reading.layouts import names_events
from buycast.reading.options import ReadOptions
from buycast_models.errors import DataError

HEAD_ROWS = 60
_VALUE = re.compile(r"-?\d+[.,]\d+|\d{4}-\d\d-\d\d[ T]\d\d:.*")


def find_header(rows: list[list[str]], options: ReadOptions) -> int:
    """The index of the header, below any title, export details or names of column groups."""
    filled = {index: sum(map(bool, row)) for index, row in enumerate(rows) if any(row)}
    if not filled:
        raise DataError("the file is empty; it needs a header and a row for each event or example")
    if (index := events_header(rows, options)) is not None:
        return index
    length = mode(len(rows[index]) for index in reversed(filled))
    width = max(count for index, count in filled.items() if len(rows[index]) == length)
    index = next((index for index in filled if _spans(rows[index], filled[index], width)), min(filled))
    if value := next(filter(_VALUE.fullmatch, rows[index]), None):
        raise DataError(f"the first row holds the value {value} in place of a name; add a header row")
    return index


def events_header(rows: list[list[str]], options: ReadOptions) -> int | None:
    """The first row that names a customer and a time, unless it stands below a header that does not."""
    fullest: dict[int, int] = {}
    for index, row in enumerate(rows):
        filled = sum(map(bool, row))
        if filled > fullest.get(len(row), 0):
            fullest[len(row)] = filled
            if names_events(row, options):
                return index
    return None


def _spans(row: list[str], filled: int, width: int) -> bool:
    if row[0].endswith(":") and filled <= 2:
        return False
    # pandas and R leave their column of row numbers unnamed.
    return 3 * filled > 2 * width or (not row[0] and all(row[1:]) and len(row) == width)

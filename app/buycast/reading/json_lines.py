"""JSON Lines: an object on each line. Nested objects become columns such as `properties.price`."""

import json
from collections.abc import Iterator, KeysView
from functools import partial
from pathlib import Path

import polars as pl

from buycast.reading.delimited import Blocks
from buycast.reading.limits import Limits, TooLarge
from buycast.reading.source import CAUSE, LINE, Source, cell
from buycast.reading.spool import spool, spooled_chunks

# Numbers stay as they are written, so that no id loses digits.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode
_FLAT = frozenset({str, type(None)})
_ROWS = 10_000
_NOT_AN_OBJECT = "the line is not a whole JSON object"


def json_lines_source(blocks: Blocks, limits: Limits, scratch: Path) -> Source:
    """Any line may bring a new key, so the header is known only after a whole pass."""
    positions: dict[str, int] = {}
    frames = (
        _frame(lines[start : start + _ROWS], first + start, positions, limits)
        for first, lines in blocks()
        for start in range(0, len(lines), _ROWS)
    )
    path = spool(frames, scratch)
    return Source(list(positions), partial(spooled_chunks, path))


def _frame(lines: pl.Series, first: int, positions: dict[str, int], limits: Limits) -> pl.DataFrame:
    numbers, rows, known = [], [], positions.keys()
    for line, text in enumerate(lines.to_list(), first):
        try:
            cells = _cells(text, known, limits.nesting) if text.strip() else {}
        except RecursionError:
            raise TooLarge(
                f"line {line} is nested more than {limits.nesting} levels deep; flatten it"
            ) from None
        if cells and not cells.keys() <= known:
            for key in cells:
                positions.setdefault(key, len(positions))
            limits.check_columns(len(positions))
        if cells != {}:
            numbers.append(line)
            rows.append(cells)
    causes = pl.Series(CAUSE, [None if cells else _NOT_AN_OBJECT for cells in rows], pl.String)
    table = pl.from_dicts([cells or {} for cells in rows], dict.fromkeys(known, pl.String)) if known else ()
    columns = [column.alias(cell(position)) for position, column in enumerate(table)]
    return pl.DataFrame([pl.Series(LINE, numbers, pl.UInt32), causes, *columns])


def _cells(text: str, known: KeysView[str], depth: int) -> dict[str, str | None] | None:
    try:
        cells = _decode(text)
        if not isinstance(cells, dict):
            return None
        if not (cells.keys() <= known and _FLAT.issuperset(map(type, cells.values()))):
            cells = dict(_flatten(cells, "", depth))
        if "\\u" in text:
            "".join([*cells, *filter(None, cells.values())]).encode()  # an escape may be half a character
    except ValueError:
        return None
    return cells


def _flatten(value: dict | list, prefix: str, depth: int) -> Iterator[tuple[str, str | None]]:
    if depth == 0:
        raise RecursionError
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        name = f"{prefix}{key}".strip()
        if isinstance(inner, dict):
            yield from _flatten(inner, f"{name}.", depth - 1)
        elif isinstance(inner, list):
            yield name, " ".join(text for _, text in _flatten(inner, "", depth - 1) if text)
        else:
            yield name, str(inner).lower() if isinstance(inner, bool) else inner

"""JSON Lines: an object on each line. Nested objects become columns such as `properties.price`."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from buycast.reading.delimited import Blocks
from buycast.reading.limits import Limits, TooLarge
from buycast.reading.source import CAUSE, LINE, Source, cell
from buycast.reading.spool import spool, spooled_chunks

# Numbers stay as they are written, so that no id loses digits.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode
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
    rows: list[dict[str, object]] = []
    for line, text in enumerate(lines, first):
        if not text.strip():
            continue
        try:
            cells = _cells(text, limits.nesting)
        except RecursionError:
            raise TooLarge(
                f"line {line} is nested more than {limits.nesting} levels deep; flatten it"
            ) from None
        if cells is None:
            rows.append({LINE: line, CAUSE: _NOT_AN_OBJECT})
        elif cells:
            rows.append(
                {LINE: line} | {cell(positions.setdefault(key, len(positions))): cells[key] for key in cells}
            )
            limits.check_columns(len(positions))
    schema = {LINE: pl.UInt32, CAUSE: pl.String} | dict.fromkeys(map(cell, positions.values()), pl.String)
    return pl.DataFrame(rows, schema=schema)


def _cells(text: str, depth: int) -> dict[str, str | None] | None:
    try:
        value = _decode(text)
        cells = dict(_flatten(value, "", depth)) if isinstance(value, dict) else None
        if cells and "\\u" in text:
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

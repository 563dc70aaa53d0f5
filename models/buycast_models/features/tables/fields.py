"""A table model's input fields, and the step from rows of JSON to arrays."""

import math
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, cycle
from operator import getitem, itemgetter
from typing import Any

import numpy as np

from buycast_models.artifact import stored
from buycast_models.errors import DataError
from buycast_models.features.tables.cells import TRUTH, level_key, read_number
from buycast_models.tasks.tables import listed

Row = Mapping[str, Any]
# A category's code is one of these, or FIRST_LEVEL plus its place among the levels.
GAP, UNSEEN, FIRST_LEVEL = range(3)
_PLAIN_NUMBERS = {int, float}
_CONVERTIBLE = {int, float, str, type(None)}


@stored("number_field")
class NumberField:
    name: str
    typical: float
    # A column of zeros and ones also takes true and false.
    flag: bool

    kind = "number"

    def read(self, value: object) -> float:
        if self.flag and isinstance(value, bool | str):
            value = TRUTH.get(level_key(value), value)
        return read_number(value)


@stored("level_field")
class LevelField:
    name: str
    kind: str  # "text", or "boolean" with the levels false and true
    levels: list[str]
    typical: str | bool | None

    def read(self, value: Any) -> int:
        return self.codes[value] if isinstance(value, str | int | float) else self.codes.__missing__(value)

    @cached_property
    def codes(self) -> "_Codes":
        return _Codes(self)


class _Codes(dict[Any, int]):
    """The usual spellings of each level are keys, so that only another one costs a call."""

    def __init__(self, field: LevelField) -> None:
        self.closed = field.kind == "boolean"
        super().__init__({None: GAP, "": GAP})
        for code, level in enumerate(field.levels, FIRST_LEVEL):
            self[level] = self[key := level_key(level)] = code
            if key.isascii() and key.isdigit() and len(key) < 20 and key == str(int(key)):
                self[int(key)] = code
        if self.closed:
            self.update({word: FIRST_LEVEL + truth for word, truth in TRUTH.items()})
            self.update({False: FIRST_LEVEL, True: FIRST_LEVEL + 1})

    def __missing__(self, value: object) -> int:
        code = self.get(level_key(value), UNSEEN)
        if code == UNSEEN and self.closed:
            raise DataError("send true or false, or null for a gap")
        return code


Field = NumberField | LevelField


def field_value(row: Row, name: str, default: object = None) -> Any:
    """A row's value under this name, in any letter case."""
    if name in row:
        return row[name]
    wanted = name.casefold()
    return next((value for key, value in row.items() if key.casefold() == wanted), default)


@stored("fields")
class Fields:
    fields: list[Field]

    @cached_property
    def numbers(self) -> list[NumberField]:
        return [field for field in self.fields if isinstance(field, NumberField)]

    @cached_property
    def categories(self) -> list[LevelField]:
        return [field for field in self.fields if isinstance(field, LevelField)]

    @cached_property
    def typical(self) -> dict[str, Any]:
        """A row of medians and commonest values."""
        return {field.name: field.typical for field in self.fields}

    def read(self, rows: Sequence[Row]) -> tuple[np.ndarray, np.ndarray]:
        """The numbers, with NaN for a gap, and the categories' codes: a row of each for every row."""
        try:
            return self._read(rows)
        except KeyError:
            return self.read([self._renamed(row, index) for index, row in enumerate(rows)])
        except (TypeError, DataError):
            for index, row in enumerate(rows):
                self._check(self._renamed(row, index), index)
            raise

    def _read(self, rows: Sequence[Row]) -> tuple[np.ndarray, np.ndarray]:
        """For rows that spell every name as the model does. No Python code runs for a clean cell."""
        numbers_of, levels_of, lookups = self._access
        numbers = np.empty((len(rows), len(self.numbers)))
        values = list(numbers_of(rows))
        if not _fill_quickly(numbers, values):
            numbers.flat[:] = [field.read(value) for field, value in zip(cycle(self.numbers), values)]
        codes = np.empty((len(rows), len(lookups)), np.int64)
        struct.pack_into(f"{codes.size}q", codes.data, 0, *map(getitem, cycle(lookups), levels_of(rows)))
        return numbers, codes

    def _renamed(self, row: Row, index: int) -> Row:
        folded = {key.casefold(): value for key, value in row.items()}
        try:
            return {name: row[name] if name in row else folded[name.casefold()] for name in self.typical}
        except KeyError:
            absent = listed([name for name in self.typical if name.casefold() not in folded])
            raise DataError(f"rows[{index}] has no {absent}; send every field, with null for a gap") from None

    def _check(self, row: Row, index: int) -> None:
        for field in self.fields:
            try:
                field.read(row[field.name])
            except DataError as remedy:
                raise DataError(f"rows[{index}].{field.name} is {row[field.name]!r:.60}; {remedy}") from None

    @cached_property
    def _access(self) -> tuple[Any, Any, list[_Codes]]:
        return (
            _cells_of([field.name for field in self.numbers]),
            _cells_of([field.name for field in self.categories]),
            [field.codes for field in self.categories],
        )


def _cells_of(names: list[str]) -> Callable[[Sequence[Row]], Iterable[Any]]:
    """A function that gives these fields' values, row after row."""
    if not names:
        return lambda rows: ()
    pick = itemgetter(*names)
    if len(names) == 1:
        return lambda rows: map(pick, rows)
    return lambda rows: chain.from_iterable(map(pick, rows))


def _fill_quickly(numbers: np.ndarray, values: list[Any]) -> bool:
    """Convert all the values at once, or answer False if one of them needs a closer look."""
    types = set(map(type, values))
    try:
        if types <= _PLAIN_NUMBERS:
            struct.pack_into(f"{len(values)}d", numbers.data, 0, *values)
            return math.isfinite(sum(values))
        if types <= _CONVERTIBLE:
            numbers.reshape(-1)[:] = values
            return np.isfinite(numbers).sum() + values.count(None) == len(values)
    except (ValueError, OverflowError, struct.error):
        pass
    return False

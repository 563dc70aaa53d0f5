"""A file's events regrouped by customer, on disk once they outgrow memory."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from buycast_models.events.histories import Histories
from buycast_models.events.records import EVENT, EventBatch

ROWS_IN_MEMORY = 1_000_000
_RANGE_BITS = 6
# A part of about this size is sorted in the processor's cache.
_PART_ROWS = 20_000


class Spool:
    def __init__(self, folder: Path) -> None:
        self.rows = 0
        self.customer_ids: dict[int, str] = {}
        self.names: dict[int, str] = {}
        self._folder = folder
        # By range of customer codes, pieces of the codes and of the records, as bytes.
        self._held: defaultdict[tuple[int, str], list[np.ndarray]] = defaultdict(list)

    def add(self, batch: EventBatch) -> None:
        self.rows += len(batch.events)
        self.customer_ids |= batch.customer_ids
        self.names |= batch.names
        ranges = (batch.customers >> (63 - _RANGE_BITS)).astype(np.uint8)
        groups = np.split(np.argsort(ranges, kind="stable"), np.bincount(ranges).cumsum()[:-1])
        for number, rows in enumerate(groups):
            for name, column in (("customers", batch.customers), ("events", batch.events)):
                self._held[number, name].append(column.take(rows).view(np.uint8))
        if self.rows > ROWS_IN_MEMORY:
            for key in list(self._held):
                with self._file(*key).open("ab") as file:
                    file.writelines(piece.data for piece in self._held.pop(key))

    def parts(self) -> Iterator[Histories]:
        ranges = 2**_RANGE_BITS
        step = -(-ranges * _PART_ROWS // max(self.rows, 1))
        for first in range(0, ranges, step):
            numbers = range(first, min(first + step, ranges))
            customers, events = (self._take(numbers, name) for name in ("customers", "events"))
            yield Histories.group(customers.view(np.int64), events.view(EVENT))

    def _take(self, numbers: range, name: str) -> np.ndarray:
        pieces = [np.empty(0, np.uint8)]
        for number in numbers:
            pieces += self._held.pop((number, name), [])
            if (file := self._file(number, name)).exists():
                pieces.append(np.fromfile(file, np.uint8))
                file.unlink()
        return np.concatenate(pieces)

    def _file(self, number: int, name: str) -> Path:
        return self._folder / f"{number}.{name}"

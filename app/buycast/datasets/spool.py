"""A file's events regrouped by customer, on disk once they outgrow memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from buycast_models.events.histories import Histories
from buycast_models.events.records import EVENT, EventBatch

ROWS_IN_MEMORY = 1_000_000
_PART_BITS = 6


class Spool:
    def __init__(self, folder: Path) -> None:
        self.rows = 0
        self.customer_ids: dict[int, str] = {}
        self.names: dict[int, str] = {}
        self._folder = folder
        self._held: list[EventBatch] = []

    def add(self, batch: EventBatch) -> None:
        self.rows += len(batch.events)
        self.customer_ids |= batch.customer_ids
        self.names |= batch.names
        self._held.append(batch)
        while self._held and self.rows > ROWS_IN_MEMORY:
            self._spill(self._held.pop())

    def parts(self) -> Iterator[Histories]:
        if self._held:
            customers = np.concatenate([batch.customers for batch in self._held])
            # As bytes, because numpy copies records field by field.
            events = np.concatenate([batch.events.view(np.uint8) for batch in self._held]).view(EVENT)
            self._held.clear()
            yield Histories.group(customers, events)
        for codes in sorted(self._folder.glob("*.customers")):
            records = codes.with_suffix(".events")
            yield Histories.group(np.fromfile(codes, np.int64), np.fromfile(records, EVENT))
            records.unlink()

    def _spill(self, batch: EventBatch) -> None:
        part = (batch.customers >> (63 - _PART_BITS)).astype(np.uint8)
        groups = np.split(np.argsort(part, kind="stable"), np.bincount(part).cumsum()[:-1])
        for number, rows in enumerate(groups):
            for suffix, column in (("customers", batch.customers), ("events", batch.events)):
                with (self._folder / f"{number:02}.{suffix}").open("ab") as file:
                    file.write(column.take(rows).view(np.uint8).data)

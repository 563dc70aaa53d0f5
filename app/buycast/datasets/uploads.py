"""Files into datasets. A file is read to its end before anything is stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from buycast.database.engine import Database
from buycast.datasets.event_writes import Arrival, Written, append_events
from buycast.datasets.schemas import Preview, Receipt
from buycast.datasets.spool import Spool
from buycast.datasets.table_store import append_table
from buycast.datasets.withdrawals import Export
from buycast.reading.ahead import ahead
from buycast.reading.files import Reading, read_file
from buycast.reading.limits import Limits
from buycast.reading.options import ReadOptions
from buycast.reading.orders import UNPAID_CAUSES
from buycast.reading.source import CAUSE
from buycast.scratch import scratch_folder
from buycast.settings import Settings
from buycast_models.errors import DataError
from buycast_models.events.frames import encode_frame
from buycast_models.events.voids import VOID, voids_of_lines

_PREVIEW_ROWS = 10


def import_file(
    database: Database, settings: Settings, name: str, file: BinaryIO, options: ReadOptions
) -> Receipt:
    with _reading(settings, file, options) as (reading, folder):
        if reading.kind == "table":
            stored, withdrawn = append_table(database, name, reading.batches(), reading.columns), 0
        else:
            stored, withdrawn = _import_events(database, name, reading, Spool(folder))
    if not reading.rows_read:
        raise DataError("the file has a header but no rows; export it again with its rows")
    duplicate = reading.rows_read - reading.rows_rejected - stored
    return Receipt(
        dataset=name,
        rows_stored=stored,
        rows_duplicate=duplicate,
        rows_withdrawn=withdrawn,
        **_understood(reading),
    )


def _import_events(database: Database, name: str, reading: Reading, spool: Spool) -> Written:
    has_statuses, newest = reading.layout != "generic" or "status" in reading.columns, 0
    for batch in ahead(reading.batches()):
        spool.add(encoded := encode_frame(batch))
        if has_statuses:
            newest = max(newest, int(encoded.events["time"].max()))
    if not (spool.rows or reading.void_lines):
        return Written(0, 0)
    export = _export(reading.void_lines, newest) if has_statuses else None
    arrival = Arrival(ahead(spool.parts()), spool.customer_ids, spool.names, export=export)
    return append_events(database, name, [arrival])[0]


def _export(void_lines: list[pl.DataFrame], newest_purchase: int) -> Export:
    cancelled, unpaid, newest = [np.empty(0, VOID)], [np.empty(0, VOID)], newest_purchase
    for lines in void_lines:
        batch = encode_frame(lines)
        is_unpaid = lines[CAUSE].is_in(UNPAID_CAUSES).to_numpy()
        for voids, rows in ((cancelled, ~is_unpaid), (unpaid, is_unpaid)):
            voids.append(voids_of_lines(batch.customers[rows], batch.events[rows]))
        newest = max(newest, int(batch.events["time"].max()))
    return Export(newest, np.concatenate(cancelled), np.concatenate(unpaid))


def preview_file(settings: Settings, file: BinaryIO, options: ReadOptions) -> Preview:
    with _reading(settings, file, options) as (reading, _):
        first = next(iter(reading.batches()), pl.DataFrame()).head(_PREVIEW_ROWS)
    return Preview(rows=first.to_dicts(), **_understood(reading))


@contextmanager
def _reading(settings: Settings, file: BinaryIO, options: ReadOptions) -> Iterator[tuple[Reading, Path]]:
    with scratch_folder(settings.data_dir) as folder:
        yield read_file(file, options, Limits(unpacked_bytes=settings.max_unpacked_bytes), folder), folder


def _understood(reading: Reading) -> dict[str, Any]:
    shared = ("kind", "layout", "columns", "rows_read", "rows_rejected", "rejected", "rejected_causes")
    return {name: getattr(reading, name) for name in shared}

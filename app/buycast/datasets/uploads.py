"""Files into datasets. A file is read to its end before anything is stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from buycast.database.engine import Database
from buycast.datasets.event_writes import Arrival, append_events
from buycast.datasets.schemas import Preview, Receipt
from buycast.datasets.spool import Spool
from buycast.datasets.table_store import append_table
from buycast.reading.ahead import ahead
from buycast.reading.files import Reading, read_file
from buycast.reading.limits import Limits
from buycast.reading.options import ReadOptions
from buycast.scratch import scratch_folder
from buycast.settings import Settings
from buycast_models.errors import DataError
from buycast_models.events.frames import encode_frame

_PREVIEW_ROWS = 10


def import_file(
    database: Database, settings: Settings, name: str, file: BinaryIO, options: ReadOptions
) -> Receipt:
    with _reading(settings, file, options) as (reading, folder):
        if reading.kind == "table":
            stored = append_table(database, name, reading.batches(), reading.columns)
        else:
            spool = Spool(folder)
            for batch in ahead(reading.batches()):
                spool.add(encode_frame(batch))
            arrival = Arrival(ahead(spool.parts()), spool.customer_ids, spool.names)
            stored = spool.rows and append_events(database, name, [arrival])[0]
    if not reading.rows_read:
        raise DataError("the file has a header but no rows; export it again with its rows")
    duplicate = reading.rows_read - reading.rows_rejected - stored
    return Receipt(dataset=name, rows_stored=stored, rows_duplicate=duplicate, **_understood(reading))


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

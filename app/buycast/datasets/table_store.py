"""Tables, stored as Parquet of text cells: training decides a column's type from all its rows."""

import hashlib
import io
from collections.abc import Iterable

import polars as pl
import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.datasets.service import StoredDataset, record_change, writing
from buycast.datasets.tables import table_chunks
from buycast.errors import BodyTooLarge
from buycast_models.errors import DataError

MAX_CELLS = 100_000_000
_CHUNK_CELLS = 2_000_000


def append_table(
    database: Database, name: str, batches: Iterable[pl.DataFrame], types: dict[str, str]
) -> int:
    """Store the rows, unless the same ones came before as one file, and say how many were stored."""
    frames, cells = [], 0
    for batch in batches:
        frames.append(batch)
        _check_size(cells := cells + batch.height * batch.width)
    if not cells:
        return 0
    with writing(database, name, "table") as (connection, dataset):
        frame = _as_stored(pl.concat(frames), dataset)
        digest = hashlib.sha256(frame.sort(frame.columns).write_csv().encode()).hexdigest()
        same = sa.select(table_chunks.c.id).filter_by(dataset_id=dataset.id, digest=digest)
        if connection.execute(same).first():
            return 0
        _check_size((dataset.row_count + frame.height) * frame.width)
        origin = {"dataset_id": dataset.id, "revision": dataset.revision + 1, "digest": digest}
        for chunk in frame.iter_slices(max(1, _CHUNK_CELLS // frame.width)):
            connection.execute(table_chunks.insert().values(parquet=to_parquet(chunk), **origin))
        contents = dataset.contents or types
        record_change(connection, dataset, row_count=dataset.row_count + frame.height, contents=contents)
    return frame.height


def read_table(database: Database, dataset: StoredDataset, after_revision: int = 0) -> pl.DataFrame:
    """The rows that the dataset had at its revision, or those of them that came after an earlier one."""
    query = sa.select(table_chunks.c.parquet).filter_by(dataset_id=dataset.id).order_by(table_chunks.c.id)
    rows = database.all(query.where(table_chunks.c.revision.between(after_revision + 1, dataset.revision)))
    empty = pl.DataFrame(schema=dict.fromkeys(dataset.contents, pl.String))
    return pl.concat([empty, *(pl.read_parquet(row.parquet) for row in rows)])


def to_parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise BodyTooLarge(f"a table holds at most {MAX_CELLS:,} cells; leave out rows or columns")


def _as_stored(frame: pl.DataFrame, dataset: StoredDataset) -> pl.DataFrame:
    """The frame with the dataset's columns, whatever their order and letter case in the file."""
    if not dataset.contents:
        return frame
    given = {name.casefold(): name for name in frame.columns}
    stored = {name.casefold(): name for name in dataset.contents}
    if given.keys() != stored.keys():
        lacking, extra = (
            [a[key] for key in a if key not in b] for a, b in ((stored, given), (given, stored))
        )
        raise DataError(
            f"the file's columns are not those of dataset {dataset.name!r}: it lacks {lacking[:20]} and adds "
            f"{extra[:20]}. Send the same columns, or use another dataset"
        )
    return pl.DataFrame([frame[given[key]].alias(name) for key, name in stored.items()])

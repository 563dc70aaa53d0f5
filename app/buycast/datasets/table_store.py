"""Tables, stored as Parquet of text cells: training decides a column's type from all its rows."""

import io
from collections.abc import Callable, Iterable, Iterator
from tempfile import TemporaryFile

import polars as pl
import sqlalchemy as sa
from xxhash import xxh3_128_intdigest

from buycast.database.engine import Database
from buycast.datasets.service import StoredDataset, missing, record_change, writing
from buycast.datasets.table_overlap import new_rows
from buycast.datasets.tables import table_chunks
from buycast.errors import BodyTooLarge
from buycast_models.errors import DataError

# Training holds a whole table in memory. Requests hold a chunk of it.
MAX_CELLS, MAX_TEXT_BYTES = 100_000_000, 2**30
_CHUNK_CELLS = 1_000_000


def append_table(
    database: Database, name: str, batches: Iterable[pl.DataFrame], types: dict[str, str]
) -> int:
    """Store the rows that no earlier export brought, and say how many those were."""
    with TemporaryFile() as spool:
        sizes, rows, text_bytes, row_hashes = [], 0, 0, 0
        for batch in batches:
            rows, text_bytes = rows + batch.height, text_bytes + int(batch.estimated_size())
            _check_size(rows * batch.width, text_bytes)
            for chunk in batch.iter_slices(max(1, _CHUNK_CELLS // batch.width)):
                sizes.append(spool.write(to_parquet(chunk)))
                row_hashes += _sum_of_row_hashes(chunk)
        if not rows:
            return 0

        def spooled() -> Iterator[bytes]:
            spool.seek(0)
            return map(spool.read, sizes)

        with writing(database, name, "table") as (connection, dataset):
            names = _stored_names(list(types), dataset)
            origin = {"dataset_id": dataset.id, "digest": f"{row_hashes:x}"}
            if connection.execute(sa.select(table_chunks.c.id).filter_by(**origin)).first():
                return 0
            parquets = spooled()
            if dataset.contents:
                parquets, rows = _additions(connection, dataset, spooled, names)
                if not rows:
                    return 0
            _check_size((dataset.row_count + rows) * len(names))
            for parquet in parquets:
                connection.execute(
                    table_chunks.insert().values(parquet=parquet, revision=dataset.revision + 1, **origin)
                )
            contents = dataset.contents or types
            record_change(connection, dataset, row_count=dataset.row_count + rows, contents=contents)
    return rows


def _additions(
    connection: sa.Connection,
    dataset: StoredDataset,
    file: Callable[[], Iterator[bytes]],
    names: dict[str, str],
) -> tuple[Iterator[bytes], int]:
    """The file's new rows under the dataset's columns, and their number."""

    def chunks() -> Iterator[pl.DataFrame]:
        for chunk in map(pl.read_parquet, file()):
            yield pl.DataFrame([chunk[old].alias(new) for old, new in names.items()])

    def parquets() -> Iterator[bytes]:
        start = 0
        for chunk in chunks():
            if (kept := chunk.filter(is_new.slice(start, chunk.height))).height:
                yield to_parquet(kept)
            start += chunk.height

    is_new = new_rows(chunks(), (chunk for _, chunk in locked_chunks(connection, dataset)))
    return parquets(), int(is_new.sum())


def locked_chunks(connection: sa.Connection, dataset: StoredDataset) -> Iterator[tuple[int, pl.DataFrame]]:
    """Each chunk with its id, inside a write's transaction."""
    for chunk_id in connection.scalars(sa.select(table_chunks.c.id).filter_by(dataset_id=dataset.id)).all():
        parquet = connection.execute(sa.select(table_chunks.c.parquet).filter_by(id=chunk_id)).scalar_one()
        yield chunk_id, pl.read_parquet(parquet)


def read_chunks(
    database: Database, dataset: StoredDataset, after_revision: int = 0
) -> Iterator[pl.DataFrame]:
    """The rows that the dataset had at its revision, or those of them that came after an earlier one."""
    query = sa.select(table_chunks.c.id).filter_by(dataset_id=dataset.id).order_by(table_chunks.c.id)
    for chunk in database.all(
        query.where(table_chunks.c.revision.between(after_revision + 1, dataset.revision))
    ):
        stored = database.first(
            sa.select(table_chunks.c.parquet).filter_by(id=chunk.id, dataset_id=dataset.id)
        )
        if stored is None:
            raise missing(dataset.name)
        yield pl.read_parquet(stored.parquet)


def read_table(database: Database, dataset: StoredDataset, after_revision: int = 0) -> pl.DataFrame:
    empty = pl.DataFrame(schema=dict.fromkeys(dataset.contents, pl.String))
    return pl.concat([empty, *read_chunks(database, dataset, after_revision)])


def to_parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


def _check_size(cells: int, text_bytes: int = 0) -> None:
    if cells > MAX_CELLS or text_bytes > MAX_TEXT_BYTES:
        raise BodyTooLarge(
            f"a table holds at most {MAX_CELLS:,} cells, and a file of one {MAX_TEXT_BYTES:,} bytes of text; "
            "leave out rows or columns"
        )


def _sum_of_row_hashes(chunk: pl.DataFrame) -> int:
    """The same whatever the order of rows and columns. Polars' own hash changes with its version."""
    cells = [chunk[name].alias(str(n)) for n, name in enumerate(sorted(chunk.columns, key=str.casefold))]
    lines = pl.DataFrame(cells).select(
        pl.concat_str(pl.all().fill_null(""), separator="\x1f").cast(pl.Binary)
    )
    return sum(map(xxh3_128_intdigest, lines.to_series().to_list()))


def _stored_names(columns: list[str], dataset: StoredDataset) -> dict[str, str]:
    """From the file's columns to the dataset's, in its order, whatever their letter case."""
    if set(columns) == set(dataset.contents or columns):
        return {name: name for name in dataset.contents or columns}
    given = {name.casefold(): name for name in columns}
    stored = {name.casefold(): name for name in dataset.contents}
    if sorted(map(str.casefold, columns)) != sorted(stored) or len(stored) < len(dataset.contents):
        lacking, extra = (
            [a[key] for key in a if key not in b] for a, b in ((stored, given), (given, stored))
        )
        raise DataError(
            f"the file's columns are not those of dataset {dataset.name!r}: it lacks {lacking[:20]} and adds "
            f"{extra[:20]}. Send the same columns, or use another dataset"
        )
    return {given[key]: name for key, name in stored.items()}

"""Removing one person from a dataset."""

import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.database.raw import raw
from buycast.datasets.event_reads import recorded_events
from buycast.datasets.event_writes import event_ids
from buycast.datasets.links import links_around
from buycast.datasets.service import StoredDataset, record_change, summary_columns, writing
from buycast.datasets.tables import table_chunks
from buycast.errors import Conflict
from buycast.reading.vocabulary import customer_column
from buycast_models.errors import DataError
from buycast_models.events.histories import Histories
from buycast_models.events.summary import EventSummary
from buycast_models.ids import canonical_id, code_of


def delete_customer(database: Database, name: str, customer_id: str) -> int:
    """Say how many rows went. Their linked visitors go with them."""
    erase = {"events": _from_events, "table": _from_table}
    if not (code := code_of(canonical_id(customer_id))):  # it would match every row without an id
        raise DataError("the customer id is blank; name the customer to delete")
    with writing(database, name) as (connection, dataset):
        deleted = erase[dataset.kind](connection, dataset, code)
    database.forget_deleted()
    return deleted


def _from_events(connection: sa.Connection, dataset: StoredDataset, code: int) -> int:
    driver = raw(connection)
    links = links_around(driver, dataset.id, [code])
    codes = [code, *(other for link in links for other in (link.visitor, link.customer))]
    recorded = recorded_events(driver, dataset.id, codes)
    theirs = Histories.from_bytes(list(recorded), list(recorded.values()))
    for table, column, values in (
        ("event_chunks", "customer", codes),
        ("links", "customer", codes),
        ("event_ids", "code", event_ids(theirs)),
    ):
        driver.rows(
            f"DELETE FROM {table} WHERE dataset_id = ? AND {column} IN ? RETURNING 1", dataset.id, values
        )
    gone = EventSummary.of(theirs.events)
    if gone.rows or links:
        left = dataset.event_summary
        first, last = left.first_time, left.last_time
        if first == gone.first_time or last == gone.last_time:
            span = "SELECT min(first_time), max(last_time) FROM event_chunks WHERE dataset_id = ?"
            first, last = driver.rows(span, dataset.id)[0]
        counts = {name: count - gone.counts.get(name, 0) for name, count in left.counts.items()}
        summary = EventSummary(left.rows - gone.rows, first or 0, last or 0, counts)
        record_change(connection, dataset, **summary_columns(summary))
    return gone.rows


def _from_table(connection: sa.Connection, dataset: StoredDataset, code: int) -> int:
    import polars as pl

    from buycast.datasets.table_store import to_parquet

    column = customer_column(list(dataset.contents))
    if column is None:
        raise Conflict(
            f"table {dataset.name!r} has no customer column, such as customer_id; delete the dataset"
        )
    deleted = 0
    for chunk_id in connection.scalars(sa.select(table_chunks.c.id).filter_by(dataset_id=dataset.id)).all():
        this_chunk = table_chunks.c.id == chunk_id
        frame = pl.read_parquet(
            connection.execute(sa.select(table_chunks.c.parquet).where(this_chunk)).scalar_one()
        )
        if spellings := [cell for cell in frame[column].unique() if _spells(cell, code)]:
            kept = frame.filter(~frame[column].is_in(spellings, nulls_equal=True))
            connection.execute(table_chunks.update().where(this_chunk).values(parquet=to_parquet(kept)))
            deleted += frame.height - kept.height
    if deleted:
        record_change(connection, dataset, row_count=dataset.row_count - deleted)
    return deleted


def _spells(cell: str | None, code: int) -> bool:
    try:
        return code_of(canonical_id(cell)) == code
    except DataError:  # a table's cell may hold what no id can
        return False

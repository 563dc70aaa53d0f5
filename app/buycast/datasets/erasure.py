"""Removing one person from a dataset."""

import numpy as np
import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.database.raw import raw
from buycast.datasets.chunks import delete_rows, remove_events, stored_histories, summary_without
from buycast.datasets.links import links_around
from buycast.datasets.service import StoredDataset, record_change, summary_columns, writing
from buycast.datasets.tables import table_chunks
from buycast.errors import Conflict
from buycast.reading.vocabulary import customer_column
from buycast_models.errors import DataError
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
    theirs = stored_histories(driver, dataset.id, codes)
    gone = remove_events(driver, dataset.id, theirs, np.ones(len(theirs.events), bool))
    for table in ("links", "voids"):
        delete_rows(driver, dataset.id, table, "customer", codes)
    if gone.rows or links:
        summary = summary_without(driver, dataset.id, dataset.event_summary, gone)
        record_change(connection, dataset, **summary_columns(summary))
    return gone.rows


def _from_table(connection: sa.Connection, dataset: StoredDataset, code: int) -> int:
    from buycast.datasets.table_store import locked_chunks, to_parquet  # polars is slow to import

    column = customer_column(list(dataset.contents))
    if column is None:
        raise Conflict(
            f"table {dataset.name!r} has no customer column, such as customer_id; delete the dataset"
        )
    deleted = 0
    for chunk_id, frame in locked_chunks(connection, dataset):
        if spellings := [cell for cell in frame[column].unique() if _spells(cell, code)]:
            kept = frame.filter(~frame[column].is_in(spellings, nulls_equal=True))
            connection.execute(table_chunks.update().filter_by(id=chunk_id).values(parquet=to_parquet(kept)))
            deleted += frame.height - kept.height
    if deleted:
        record_change(connection, dataset, row_count=dataset.row_count - deleted)
    return deleted


def _spells(cell: str | None, code: int) -> bool:
    try:
        return code_of(canonical_id(cell)) == code
    except DataError:  # a table's cell may hold what no id can
        return False

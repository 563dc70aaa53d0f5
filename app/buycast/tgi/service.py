from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import polars as pl

from buycast.database.engine import Database
from buycast.datasets.event_reads import customer_ids_of, event_log
from buycast.datasets.links import EVERY_LINK
from buycast.datasets.service import StoredDataset, get_dataset
from buycast.datasets.table_store import read_table
from buycast.reading.vocabulary import customer_column, find_named
from buycast.scoring.subjects import gather, read_rows
from buycast.tgi.schemas import Tgi, TgiQuery, TgiRow
from buycast.times import format_time, parse_time
from buycast_models.errors import DataError
from buycast_models.events.log import EventLog
from buycast_models.features.tgi import Preferences, audience_tgi
from buycast_models.ids import canonical_id, code_of

MAX_TABLE_CELLS, MAX_REPLY_BYTES = 10_000_000, 32 * 2**20
_AUDIENCE_NAMES = "audienceid audience segmentid segment groupid group id name"


def dataset_tgi(database: Database, name: str, query: TgiQuery) -> Tgi:
    dataset = get_dataset(database, name)
    return (
        _of_events(database, dataset, query)
        if dataset.kind == "events"
        else _of_counts(database, dataset, query)
    )


def _of_events(database: Database, dataset: StoredDataset, query: TgiQuery) -> Tgi:
    log = event_log(database, dataset)
    as_of = dataset.last_time if query.as_of is None else parse_time(query.as_of, "as_of")
    preferences = Preferences.of(log, as_of, query.categories)
    names = log.names(preferences.codes.tolist())
    categories = [names[code] for code in preferences.codes.tolist()]
    customers = query.customer_id
    if not customers:
        seen = _customers_seen(log, as_of, EVERY_LINK if query.as_of is None else as_of)
        codes = list(islice(seen, query.offset, query.offset + query.limit))
        named = customer_ids_of(database, dataset.id, codes)
        customers = [named[code] for code in codes if code in named]
    _check_reply(len(customers), categories)
    tgi = np.empty((len(customers), len(categories)))
    asked = read_rows([{"customer_id": customer} for customer in customers], None)
    for some, subjects in gather(database, dataset.name, asked, None, None if query.as_of is None else as_of)[
        0
    ]:
        tgi[some] = preferences.tgi(subjects)
    return _reply(categories, preferences.shares, customers, tgi, format_time(as_of))


def _customers_seen(log: EventLog, as_of: int, links_until: int) -> Iterator[int]:
    for load in log.partitions:
        histories = load().seen_from(links_until)
        yield from histories.customers[histories.events["time"][histories.offsets[:-1]] <= as_of].tolist()


def _of_counts(database: Database, dataset: StoredDataset, query: TgiQuery) -> Tgi:
    """A row for each audience, and a column of counts for each category."""
    if (cells := dataset.row_count * len(dataset.contents)) > MAX_TABLE_CELLS:
        raise DataError(
            f"TGI's limit is {MAX_TABLE_CELLS:,} cells and the table has {cells:,}; sum it by audience"
        )
    table = read_table(database, dataset)
    text = [name for name, kind in dataset.contents.items() if kind == "text"]
    key = (
        customer_column(table.columns) or find_named(_AUDIENCE_NAMES, table.columns) or next(iter(text), None)
    )
    ids = [canonical_id(cell) for cell in table[key]] if key else [str(n + 1) for n in range(table.height)]
    columns = list(_count_columns(column for column in table if column.name != key))
    counts, categories = np.array([column.to_numpy() for column in columns]).T, [c.name for c in columns]
    if not counts.any():
        raise DataError(
            "TGI from a table needs a column of counts for each category, and this table has none"
        )
    wanted = set(map(code_of, query.customer_id))
    rows = [n for n, text in enumerate(ids) if not wanted or code_of(text) in wanted]
    rows = rows[query.offset :][: query.limit]
    _check_reply(len(rows), categories)
    tgi = audience_tgi(counts)[rows]
    return _reply(categories, counts.sum(axis=0) / counts.sum(), [ids[n] for n in rows], tgi)


def _count_columns(columns: Iterable[pl.Series]) -> Iterator[pl.Series]:
    """Those whose values are mostly numbers. Leaving one out for its gaps would change every index."""
    for cells in columns:
        counts = cells.cast(pl.Float64, strict=False)
        if 2 * counts.count() <= cells.count():
            continue
        if counts.null_count():
            row = int(counts.is_null().arg_true()[0])
            found = "nothing" if cells[row] is None else f"{cells[row]!r:.60}"
            raise DataError(
                f"row {row + 1} has {found} for {cells.name}; give every count as a number, and 0 for none"
            )
        yield counts


def _check_reply(rows: int, categories: list[str]) -> None:
    row_bytes = sum(len(name.encode()) + len('"":100.00,') for name in categories)
    if rows * row_bytes > MAX_REPLY_BYTES:
        raise DataError(
            f"the reply would be over the limit of {MAX_REPLY_BYTES:,} bytes; "
            f"ask for {MAX_REPLY_BYTES // row_bytes:,} rows at a time with limit and offset"
        )


def _reply(
    categories: list[str], shares: np.ndarray, ids: list[str], tgi: np.ndarray, as_of: str | None = None
) -> Tgi:
    by_category = (dict(zip(categories, row, strict=True)) for row in tgi.round(2).tolist())
    rows = [TgiRow(customer_id=customer, tgi=row) for customer, row in zip(ids, by_category, strict=True)]
    return Tgi(as_of=as_of, population=dict(zip(categories, shares.tolist(), strict=True)), rows=rows)

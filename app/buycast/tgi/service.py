from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from buycast.database.engine import Database
from buycast.datasets.event_reads import customer_ids_of, event_log
from buycast.datasets.service import StoredDataset, get_dataset
from buycast.datasets.table_store import read_table
from buycast.reading.vocabulary import customer_column, find_named
from buycast.scoring.subjects import gather, read_rows
from buycast.tgi.schemas import Tgi, TgiQuery, TgiRow
from buycast.times import format_time, parse_time
from buycast_models.errors import DataError
from buycast_models.events.log import EventLog
from buycast_models.features.tgi import Preferences, audience_tgi
from buycast_models.ids import canonical_id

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
    customers = query.customer_id
    if not customers:
        codes = list(islice(_customers_seen(log, as_of), query.offset, query.offset + query.limit))
        named = customer_ids_of(database, dataset.id, codes)
        customers = [named[code] for code in codes if code in named]
    asked = read_rows([{"customer_id": customer} for customer in customers], None)
    subjects, _, _ = gather(database, dataset.name, asked, None, as_of)
    names = log.names(preferences.codes.tolist())
    categories = [names[code] for code in preferences.codes.tolist()]
    return _reply(
        categories, preferences.shares, asked.customer_ids, preferences.tgi(subjects), format_time(as_of)
    )


def _customers_seen(log: EventLog, as_of: int) -> Iterator[int]:
    for load in log.partitions:
        histories = load().seen_from(as_of)
        yield from histories.customers[histories.events["time"][histories.offsets[:-1]] <= as_of].tolist()


def _of_counts(database: Database, dataset: StoredDataset, query: TgiQuery) -> Tgi:
    """A row for each audience, and a column of counts for each category."""
    table = read_table(database, dataset)
    text = [name for name, kind in dataset.contents.items() if kind == "text"]
    key = (
        customer_column(table.columns) or find_named(_AUDIENCE_NAMES, table.columns) or next(iter(text), None)
    )
    ids = [canonical_id(cell) for cell in table[key]] if key else [str(n + 1) for n in range(table.height)]
    numbers = table.select(
        pl.col(name).cast(pl.Float64, strict=False) for name in table.columns if name != key
    )
    categories = [column.name for column in numbers if column.null_count() < table.height / 2]
    for name in categories:
        if numbers[name].null_count():
            row = int(numbers[name].is_null().arg_true()[0])
            raise DataError(
                f"row {row + 1} has {table[name][row]!r:.60} for {name}; give every count as a number"
            )
    counts = numbers.select(categories).to_numpy()
    if not counts.any():
        raise DataError(
            "TGI from a table needs a column of counts for each category, and this table has none"
        )
    wanted = {canonical_id(customer) for customer in query.customer_id}
    rows = [n for n, text in enumerate(ids) if not wanted or text in wanted][query.offset :][: query.limit]
    return _reply(
        categories, counts.sum(axis=0) / counts.sum(), [ids[n] for n in rows], audience_tgi(counts)[rows]
    )


def _reply(
    categories: list[str], shares: np.ndarray, ids: list[str], tgi: np.ndarray, as_of: str | None = None
) -> Tgi:
    by_category = (dict(zip(categories, row, strict=True)) for row in tgi.round(2).tolist())
    rows = [TgiRow(customer_id=customer, tgi=row) for customer, row in zip(ids, by_category, strict=True)]
    return Tgi(as_of=as_of, population=dict(zip(categories, shares.tolist(), strict=True)), rows=rows)

"""Events, links and item attributes that arrive as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from buycast.database.engine import Database, upsert
from buycast.datasets.json_events import ParsedEvents, event_time, id_field
from buycast.datasets.links import NewLink, store_links
from buycast.datasets.schemas import Item, VisitorLink
from buycast.datasets.service import record_change, writing
from buycast.datasets.tables import items
from buycast.reading.vocabulary import time_limits
from buycast.times import now
from buycast.web.routing import Call
from buycast_models.errors import DataError
from buycast_models.ids import code_of

_REJECTIONS_SHOWN = 100


async def store_events(call: Call, name: str, parsed: ParsedEvents) -> dict[str, Any]:
    """Store the good events, and answer a receipt once they are durable."""
    good, stored, withdrawn = len(parsed.histories.events), 0, 0
    if good or parsed.links:
        stored, withdrawn = await call.service.intake.take(name, parsed.arrival)
    causes = Counter(rejection["cause"] for rejection in parsed.rejected)
    return {
        "dataset": name,
        "kind": "events",
        "rows_read": good + len(parsed.rejected),
        "rows_stored": stored,
        "rows_duplicate": good - stored,
        "rows_rejected": len(parsed.rejected),
        "rows_withdrawn": withdrawn,
        "rejected": parsed.rejected[:_REJECTIONS_SHOWN],
        "rejected_causes": dict(causes.most_common(_REJECTIONS_SHOWN)),
    }


def link_visitors(database: Database, name: str, links: Sequence[VisitorLink]) -> bool:
    new, limits = [], time_limits()
    for position, link in enumerate(links):
        try:
            linked_at = event_time(link.timestamp, limits) if link.timestamp else now()
            visitor, customer = (id_field(dict(link), field) for field in ("anonymous_id", "customer_id"))
            if not (visitor and customer):
                raise DataError("an id is a word for nobody; give the visitor's id and the customer's")
        except DataError as error:
            raise DataError(f"links[{position}]: {error}") from None
        new.append(NewLink(linked_at, visitor, customer))
    with writing(database, name, "events") as (connection, dataset):
        if changed := store_links(connection, dataset.id, new):
            record_change(connection, dataset, has_links=True)
    return changed


def store_items(database: Database, name: str, given: Sequence[Item]) -> int:
    """Each item's attributes replace those it had."""
    rows = {
        item.item_id: {**dict(item), "item_id": code_of(item.item_id), "brand": code_of(item.brand or "")}
        for item in given
    }
    with writing(database, name, "events") as (connection, dataset):
        insert = upsert(connection, items)
        replaced = {column.name: insert.excluded[column.name] for column in items.c if not column.primary_key}
        statement = insert.on_conflict_do_update(index_elements=items.primary_key, set_=replaced)
        connection.execute(statement, [{"dataset_id": dataset.id, **row} for row in rows.values()])
        record_change(connection, dataset)
    return len(rows)

"""Which anonymous visitor is which customer, and since when."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from buycast.database.engine import Database, upsert
from buycast.database.raw import Raw, raw
from buycast.datasets.tables import links
from buycast_models.events.linked import Link
from buycast_models.ids import code_of

# A request without `as_of` wants all that is known, so even a link after the newest event counts.
EVERY_LINK = 2**63 - 1


class NewLink(NamedTuple):
    linked_at: int
    anonymous_id: str
    customer_id: str


def store_links(connection: sa.Connection, dataset_id: int, new: Sequence[NewLink]) -> bool:
    """Say whether anything changed. A visitor's earliest link holds, and links do not form chains."""
    if not new:
        return False
    codes = [code_of(text) for link in new for text in (link.anonymous_id, link.customer_id)]
    held = {link.visitor: link for link in links_around(raw(connection), dataset_id, codes)}
    customers = {link.customer for link in held.values()}
    rows = []
    for linked_at, anonymous_id, customer_id in sorted(new):
        link = Link(code_of(anonymous_id), code_of(customer_id), linked_at)
        chained = link.visitor == link.customer or link.visitor in customers or link.customer in held
        if not chained and (link.visitor not in held or linked_at < held[link.visitor].linked_at):
            held[link.visitor] = link
            customers.add(link.customer)
            rows.append({"dataset_id": dataset_id, "customer_id": customer_id, **link._asdict()})
    if rows:
        insert = upsert(connection, links)
        replaced = {name: insert.excluded[name] for name in ("customer", "customer_id", "linked_at")}
        connection.execute(
            insert.on_conflict_do_update(index_elements=links.primary_key, set_=replaced), rows
        )
    return bool(rows)


def links_around(source: Raw | Database, dataset_id: int, codes: list[int]) -> list[Link]:
    """Every link of the people whom these codes stand for, as visitors or as customers."""
    as_visitors = links_where(source, dataset_id, "visitor IN ?", codes)
    return links_where(source, dataset_id, "customer IN ?", codes + [link.customer for link in as_visitors])


def links_where(source: Raw | Database, dataset_id: int, test: str, *values: object) -> list[Link]:
    query = f"SELECT visitor, customer, linked_at FROM links WHERE dataset_id = ? AND {test}"
    return [Link(*row) for row in source.rows(query, dataset_id, *values)]

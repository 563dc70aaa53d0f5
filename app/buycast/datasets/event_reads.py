"""Stored events as histories: of some customers, or of everyone in partitions."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from buycast.database.engine import Database
from buycast.database.raw import Raw
from buycast.datasets.links import links_where
from buycast.datasets.service import StoredDataset
from buycast_models.events.histories import Histories
from buycast_models.events.linked import Link, link_histories
from buycast_models.events.log import ITEM, EventLog

_PARTITION_EVENTS = 1_000_000
_CHUNKS = (
    "SELECT customer, JOINED(events) FROM event_chunks WHERE dataset_id = ? AND customer {} GROUP BY customer"
)
_OF_ONE, _OF_SOME, _OF_RANGE = (_CHUNKS.format(test) for test in ("= ?", "IN ?", "BETWEEN ? AND ?"))


def recorded_events(source: Raw | Database, dataset_id: int, customers: list[int]) -> dict[int, bytes]:
    """The records sent under each of these codes, for those that have any."""
    if len(customers) == 1:
        return dict(source.rows(_OF_ONE, dataset_id, customers[0]))
    return dict(source.rows(_OF_SOME, dataset_id, customers))


def names_of(database: Database, dataset_id: int, codes: list[int]) -> dict[int, str]:
    return dict(
        database.rows("SELECT code, text FROM names WHERE dataset_id = ? AND code IN ?", dataset_id, codes)
    )


def customer_ids_of(database: Database, dataset_id: int, codes: list[int]) -> dict[int, str]:
    query = (
        "SELECT customer, min(customer_id) FROM {} WHERE dataset_id = ? AND customer IN ? GROUP BY customer"
    )
    found = dict(database.rows(query.format("event_chunks"), dataset_id, codes))
    only_linked = [code for code in codes if code not in found]
    return found | dict(database.rows(query.format("links"), dataset_id, only_linked))


@dataclass(frozen=True)
class Partition:
    """The customers in one range of codes, with their linked visitors. It pickles, for Dask."""

    database: Database
    dataset_id: int
    low: int
    high: int

    def __call__(self) -> Histories:
        recorded = dict(self.database.rows(_OF_RANGE, self.dataset_id, self.low, self.high))
        for link in self._links("visitor"):
            recorded.pop(link.visitor, None)
        links = self._links("customer")
        recorded |= recorded_events(self.database, self.dataset_id, [link.visitor for link in links])
        return link_histories(recorded, links)

    def _links(self, side: str) -> list[Link]:
        return links_where(self.database, self.dataset_id, f"{side} BETWEEN ? AND ?", self.low, self.high)


def event_log(database: Database, dataset: StoredDataset) -> EventLog:
    count = dataset.row_count // _PARTITION_EVENTS + 1
    bounds = [2**63 * n // count for n in range(count + 1)]
    partitions = [Partition(database, dataset.id, low, high - 1) for low, high in pairwise(bounds)]
    query = f"SELECT {', '.join(ITEM.names or ())} FROM items WHERE dataset_id = ? ORDER BY item_id"
    items = np.array(database.rows(query, dataset.id), ITEM)
    return EventLog(dataset.event_summary, partitions, partial(names_of, database, dataset.id), items)

"""Taking out orders that turn out to be void, and keeping them out when older data is sent again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from buycast.database.raw import Raw
from buycast.datasets import tables
from buycast.datasets.chunks import delete_rows, event_ids, remove_events, stored_histories
from buycast.datasets.links import links_around
from buycast.datasets.service import StoredDataset
from buycast_models.events.histories import Histories
from buycast_models.events.overlap import unseen
from buycast_models.events.records import EVENT, PURCHASE, REFUND
from buycast_models.events.summary import EventSummary
from buycast_models.events.voids import VOID, Sales, known_at, latest, refunded_in_full, voids_of

_CUSTOMERS_AT_ONCE = 2000


class Notice(NamedTuple):
    """A message that an order was cancelled, or refunded in part or in full."""

    customer: int
    order: int
    time: int
    is_refund: bool


@dataclass
class Export:
    """What a file with order statuses says besides its purchases. Its newest row tells its age."""

    newest: int
    cancelled: np.ndarray
    unpaid: np.ndarray
    # The file's own sales that its voids also name, such as a paid attempt beside a failed one.
    _spared: list[Histories] = field(default_factory=list)

    @property
    def has_voids(self) -> bool:
        return bool(len(self.cancelled) or len(self.unpaid))

    def spare(self, part: Histories) -> None:
        voids = np.concatenate([self.cancelled, self.unpaid])
        theirs = part.where(np.isin(part.customers, voids["customer"])[part.owners])
        voids = voids[np.isin(voids["customer"], theirs.customers)]
        self._spared.append(theirs.where(Sales.of(theirs).under(voids, np.ones(len(theirs.events)))))

    def spared(self) -> Histories:
        customers = [np.empty(0, np.int64), *(part.customers[part.owners] for part in self._spared)]
        events = [np.empty(0, EVENT), *(part.events for part in self._spared)]
        return Histories.group(np.concatenate(customers), np.concatenate(events))


def without_void(driver: Raw, dataset_id: int, new: Histories, export: Export | None) -> Histories:
    """Only an export with a newer row, or a later sale, brings back an order that is known to be void."""
    kinds = new.events["kind"]
    if not ((kinds == PURCHASE) | (kinds == REFUND)).any():
        return new
    voids = _remembered(driver, dataset_id, new.customers)
    if not len(voids):
        return new
    times = np.maximum(new.events["time"], export.newest if export else 0)
    return new.where(~Sales.of(new).under(voids, times))


def withdraw_by_export(driver: Raw, dataset: StoredDataset, export: Export) -> EventSummary:
    """`dataset` is as it was before the export's purchases were added."""
    # What an older export shows as unpaid may have been paid since.
    unpaid = export.unpaid[: None if export.newest >= dataset.last_time else 0].copy()
    # Under a negative code, a void is known to have been seen but keeps no payment out.
    unpaid["code"] = ~unpaid["code"]
    stated, spared, gone = latest(np.concatenate([export.cancelled, unpaid])), export.spared(), EventSummary()
    stated["known_at"] = max(export.newest, dataset.last_time)
    stated = stated[np.argsort(stated["customer"])]
    starts = np.unique(stated["customer"], return_index=True)[1]
    for voids in np.split(stated, starts[_CUSTOMERS_AT_ONCE::_CUSTOMERS_AT_ONCE]):
        seen = voids[
            known_at(_remembered(driver, dataset.id, voids["customer"]), voids["code"]) < export.newest
        ]
        voids, is_unpaid = seen.copy(), seen["code"] < 0
        voids["code"][is_unpaid] = ~voids["code"][is_unpaid]
        stored = stored_histories(driver, dataset.id, np.unique(voids["customer"]).tolist())
        sales = Sales.of(stored)
        going = sales.under(voids, stored.events["time"])
        going[going] = unseen(stored.where(going), spared, event_ids(spared))
        withdrew = np.isin(voids["code"], sales.codes[:, going[sales.rows]])
        _remember(driver, dataset.id, np.concatenate([seen, voids[withdrew]]))
        gone += remove_events(driver, dataset.id, stored, going)
    return gone


def withdraw_by_notices(driver: Raw, dataset_id: int, notices: Sequence[Notice]) -> EventSummary:
    """An order may have been placed as a visitor and cancelled as the customer, so links are followed."""
    links = links_around(driver, dataset_id, [notice.customer for notice in notices])
    customer_of = {link.visitor: link.customer for link in links}
    people: defaultdict[int, list[Notice]] = defaultdict(list)
    for notice in notices:
        people[customer_of.get(notice.customer, notice.customer)].append(notice)
    visitors = defaultdict(list)
    for link in links:
        visitors[link.customer].append(link.visitor)
    gone = EventSummary()
    for customer, theirs in people.items():
        gone += _withdraw_from_person(driver, dataset_id, [customer, *visitors[customer]], theirs)
    return gone


def _withdraw_from_person(
    driver: Raw, dataset_id: int, codes: list[int], notices: list[Notice]
) -> EventSummary:
    stored, customers = stored_histories(driver, dataset_id, codes), np.array(codes, np.int64)
    known = [_remembered(driver, dataset_id, customers)]
    for notice in sorted(notices, key=lambda notice: notice.time):
        order = stored.events[stored.events["order_id"] == notice.order]
        lines = np.zeros(len(codes), EVENT)
        lines["order_id"] = notice.order
        lines["time"] = order["time"][order["kind"] == REFUND].max(initial=notice.time)
        voids = voids_of(customers, lines)
        # A refund that follows a cancellation has no purchase left to net against.
        void_at = known_at(np.concatenate(known), voids["code"]).max()
        is_void = void_at and not (order["time"][order["kind"] == PURCHASE] > void_at).any()
        if not notice.is_refund or is_void or refunded_in_full(order):
            known.append(voids)
    if len(known) == 1:
        return EventSummary()
    voids = np.concatenate(known[1:])
    _remember(driver, dataset_id, voids)
    return remove_events(driver, dataset_id, stored, Sales.of(stored).under(voids, stored.events["time"]))


def _remembered(driver: Raw, dataset_id: int, customers: np.ndarray) -> np.ndarray:
    query = "SELECT customer, code, known_at FROM voids WHERE dataset_id = ? AND customer IN ?"
    return np.array(driver.rows(query, dataset_id, np.unique(customers).tolist()), VOID)


def _remember(driver: Raw, dataset_id: int, voids: np.ndarray) -> None:
    voids = latest(np.concatenate([voids, _remembered(driver, dataset_id, voids["customer"])]))
    delete_rows(driver, dataset_id, "voids", "customer", np.unique(voids["customer"]).tolist())
    rows = ((dataset_id, *void) for void in sorted(voids.tolist()))
    driver.insert(tables.voids, ("dataset_id", "customer", "code", "known_at"), rows)

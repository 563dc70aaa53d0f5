"""Taking out orders that turn out to be void, and keeping them out when older data is sent again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from buycast.database.raw import Raw
from buycast.datasets import tables
from buycast.datasets.chunks import delete_rows, remove_events, stored_histories
from buycast.datasets.links import links_around
from buycast.datasets.service import StoredDataset
from buycast_models.events.histories import Histories
from buycast_models.events.records import PURCHASE, REFUND
from buycast_models.events.summary import EventSummary
from buycast_models.events.voids import VOID, Sales, known_at, latest, refunded_in_full, voids_of_order

_CUSTOMERS_AT_ONCE = 2000


class Notice(NamedTuple):
    """A message that an order was cancelled, or refunded. A partial one names products or an amount."""

    customer: int
    order: int
    time: int
    is_partial: bool


@dataclass
class Export:
    """What a file with order statuses says besides its purchases. Its newest row tells its age."""

    newest: int
    cancelled: np.ndarray
    unpaid: np.ndarray
    # Codes of voids that the file also lists as bought, such as a failed attempt beside a paid one.
    spared: list[int] = field(default_factory=list)

    @property
    def has_voids(self) -> bool:
        return bool(len(self.cancelled) or len(self.unpaid))

    def spare(self, part: Histories) -> None:
        """Take note of one part of the file's purchases, which covers one range of customers."""
        if self.has_voids and len(part):
            low, high = part.customers[[0, -1]]
            codes = np.concatenate(
                [
                    voids["code"][(voids["customer"] >= low) & (voids["customer"] <= high)]
                    for voids in (self.cancelled, self.unpaid)
                ]
            )
            self.spared += codes[np.isin(codes, Sales.of(part).codes)].tolist()

    def in_batches(self, voids: np.ndarray, time: int) -> Iterator[np.ndarray]:
        """Those of `voids` that are not spared, as known at `time`, for some customers at once."""
        voids = voids[~np.isin(voids["code"], self.spared)]
        voids = voids[np.argsort(voids["customer"])]
        voids["known_at"] = time
        starts = np.unique(voids["customer"], return_index=True)[1]
        if len(voids):
            yield from np.split(voids, starts[_CUSTOMERS_AT_ONCE::_CUSTOMERS_AT_ONCE])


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
    known_until = max(dataset.last_time, dataset.voids_until)
    is_latest, gone = export.newest > known_until, EventSummary()

    for voids in export.in_batches(export.cancelled, max(export.newest, known_until)):
        if not is_latest:  # an order that was void before, and is stored, has been paid since
            before = _remembered(driver, dataset.id, voids["customer"])
            voids = voids[~np.isin(voids["code"], before["code"])]
        gone += _withdraw(driver, dataset.id, voids)

    # An unpaid order may be paid at any moment. So only the latest export is believed, only about stored
    # orders, and only against exports that are older than itself.
    if is_latest:
        for voids in export.in_batches(export.unpaid, export.newest - 1):
            stored = stored_histories(driver, dataset.id, _distinct(voids["customer"]))
            gone += _withdraw(driver, dataset.id, voids[np.isin(voids["code"], Sales.of(stored).codes)])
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
        codes = np.array([customer, *visitors[customer]], np.int64)
        for notice in sorted(theirs, key=lambda notice: notice.time):
            gone += _withdraw_by_notice(driver, dataset_id, codes, notice)
    return gone


def _withdraw_by_notice(driver: Raw, dataset_id: int, person: np.ndarray, notice: Notice) -> EventSummary:
    events = stored_histories(driver, dataset_id, person.tolist()).events
    order = events[events["order_id"] == notice.order]
    bought, refunded = (order["time"][order["kind"] == kind] for kind in (PURCHASE, REFUND))
    # Later refunds go with the order, unless it was placed again and they may be of that purchase.
    until = notice.time if (bought > notice.time).any() else refunded.max(initial=notice.time)
    voids = voids_of_order(person, notice.order, until)
    if notice.is_partial and not refunded_in_full(order):
        was_void = known_at(_remembered(driver, dataset_id, person), voids["code"]).any()
        if len(bought) or not was_void:  # or else the refund has no purchase left to net against
            return EventSummary()
    return _withdraw(driver, dataset_id, voids)


def _withdraw(driver: Raw, dataset_id: int, voids: np.ndarray) -> EventSummary:
    """Remember these voids, and remove the stored sales that they name."""
    if not len(voids):
        return EventSummary()
    customers = _distinct(voids["customer"])
    merged = latest(np.concatenate([voids, _remembered(driver, dataset_id, voids["customer"])]))
    delete_rows(driver, dataset_id, "voids", "customer", customers)
    rows = ((dataset_id, *void) for void in sorted(merged.tolist()))
    driver.insert(tables.voids, ("dataset_id", "customer", "code", "known_at"), rows)

    stored = stored_histories(driver, dataset_id, customers)
    return remove_events(driver, dataset_id, stored, Sales.of(stored).under(voids, stored.events["time"]))


def _remembered(driver: Raw, dataset_id: int, customers: np.ndarray) -> np.ndarray:
    query = "SELECT customer, code, known_at FROM voids WHERE dataset_id = ? AND customer IN ?"
    return np.array(driver.rows(query, dataset_id, _distinct(customers)), VOID)


def _distinct(customers: np.ndarray) -> list[int]:
    return np.unique(customers).tolist()

"""Orders that turned out to be no purchase, and which events they stand for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from buycast_models.events.histories import Histories
from buycast_models.events.records import EVENT, PURCHASE, REFUND

# `code` names one customer's order, line or event. What it names was void at the time `known_at`.
VOID = np.dtype([("customer", "<i8"), ("code", "<i8"), ("known_at", "<i8")])
_HALF_A_CENT = 0.005


@dataclass
class Sales:
    """The purchases and refunds among some histories, with each code that a void can name them by."""

    rows: np.ndarray
    codes: np.ndarray
    size: int

    @classmethod
    def of(cls, histories: Histories) -> Self:
        kinds = histories.events["kind"]
        rows = np.flatnonzero((kinds == PURCHASE) | (kinds == REFUND))
        codes = _codes(histories.customers[histories.owners[rows]], histories.events.take(rows))
        return cls(rows, codes, len(kinds))

    def under(self, voids: np.ndarray, times: np.ndarray) -> np.ndarray:
        """A mask over all the events: those that a void names, and that count as from no later than it."""
        found = np.zeros(self.size, bool)
        found[self.rows] = (known_at(voids, self.codes) >= times[self.rows]).any(axis=0)
        return found


def voids_of_lines(customers: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """A file's void line names its event id, and its order or that order's item, where it has them.

    Shops reuse order numbers, so an order is told by its time too.
    """
    _, by_order, by_item, by_event_id = _codes(customers, lines)
    in_order = _voids(customers, by_order, lines["time"])
    np.copyto(in_order["code"], by_item, where=lines["item_id"] != 0)
    with_id = _voids(customers, by_event_id, lines["time"])
    return np.concatenate([in_order[lines["order_id"] != 0], with_id[lines["event_id"] != 0]])


def voids_of_order(customers: np.ndarray, order: int, time: int) -> np.ndarray:
    """A message does not say when its order was placed. It names all of that number up to `time`."""
    lines = np.zeros(len(customers), EVENT)
    lines["order_id"] = order
    by_number, *_ = _codes(customers, lines)
    return _voids(customers, by_number, time)


def latest(voids: np.ndarray) -> np.ndarray:
    """The latest void of each code, in ascending order of code."""
    voids = voids[np.argsort(-voids["known_at"])]
    return voids[np.unique(voids["code"], return_index=True)[1]]


def known_at(voids: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each code, when it was last known to be void, or 0."""
    if not len(voids):
        return np.zeros_like(codes)
    voids = latest(voids)
    at = np.searchsorted(voids["code"], codes).clip(max=len(voids) - 1)
    return np.where(voids["code"][at] == codes, voids["known_at"][at], 0)


def refunded_in_full(order: np.ndarray) -> bool:
    """Whether an order's refunds are known to return all that was paid."""
    paid, back = (order[order["kind"] == kind] for kind in (PURCHASE, REFUND))
    if np.isnan(paid["amount"]).any() and not np.isnan(paid["price"]).all():  # only some lines have a price
        return False
    value = np.nansum(paid["amount"])
    return bool(value > 0 and value + np.nansum(back["amount"]) < _HALF_A_CENT)


def _voids(customers: np.ndarray, codes: np.ndarray, times: np.ndarray | int) -> np.ndarray:
    voids = np.empty(len(codes), VOID)
    voids["customer"], voids["code"], voids["known_at"] = customers, codes, times
    return voids


def _codes(customers: np.ndarray, events: np.ndarray) -> np.ndarray:
    """By order number, by order, by its item and by event id. Voids are stored by these: never change them.

    All but the first include the kind, so that a file's void purchase names no refund.
    """
    ways = (
        ["order_id"],
        ["kind", "order_id", "time"],
        ["kind", "order_id", "time", "item_id"],
        ["kind", "event_id"],
    )
    codes = np.empty((len(ways), len(events)), np.int64)
    for number, fields in enumerate(ways):
        state = np.full(len(events), number, np.uint64)
        for field in (customers, *(events[name] for name in fields)):
            state = (state ^ field.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
            state ^= state >> np.uint64(32)
        codes[number] = state >> np.uint64(1)
    return codes

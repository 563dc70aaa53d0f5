"""Orders that turned out to be no purchase, and which events they stand for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from buycast_models.events.histories import Histories
from buycast_models.events.records import PURCHASE, REFUND

# `code` names an order or a line together with its customer. Events up to `known_at` are void.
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


def voids_of(customers: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """A line names its order, or that order's item if it has one. Without an order it names itself."""
    order, item, event_id, content = _codes(customers, lines)
    in_order = lines["order_id"] != 0
    voids = np.empty(len(lines), VOID)
    voids["customer"], voids["known_at"] = customers, lines["time"]
    voids["code"] = np.select(
        [in_order & (lines["item_id"] != 0), in_order, lines["event_id"] != 0],
        [item, order, event_id],
        content,
    )
    return voids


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
    """Whether an order's refunds return all that was paid. One without an item or amount is of the whole."""
    paid, back = (order[order["kind"] == kind] for kind in (PURCHASE, REFUND))
    if (np.isnan(back["amount"]) & (back["item_id"] == 0)).any():
        return True
    value = np.nansum(paid["amount"])
    return bool(value > 0 and value + np.nansum(back["amount"]) < _HALF_A_CENT)


def _codes(customers: np.ndarray, events: np.ndarray) -> np.ndarray:
    """By order, by its item, by event id and by content. Voids are stored by these, so they cannot change."""
    cents = np.rint(np.nan_to_num(events["amount"]).clip(-1e15, 1e15) * 100).astype(np.int64)
    ways = (
        [events["order_id"]],
        [events["order_id"], events["item_id"]],
        [events["event_id"]],
        [events["time"], events["item_id"], cents],
    )
    codes = np.empty((len(ways), len(events)), np.int64)
    for number, fields in enumerate(ways):
        state = np.full(len(events), number, np.uint64)
        for field in (customers, *fields):
            state = (state ^ field.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
            state ^= state >> np.uint64(32)
        codes[number] = state >> np.uint64(1)
    return codes

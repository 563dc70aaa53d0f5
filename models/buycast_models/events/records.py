"""One event as a fixed-width record. The database stores these bytes, so the layout cannot change."""

from dataclasses import dataclass

import numpy as np

from buycast_models.ids import code_of

# Times are microseconds since 1970 in UTC.
SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR

KIND_NAMES = ("view", "favorite", "cart", "remove_from_cart", "purchase", "refund")
VIEW, FAVORITE, CART, REMOVE_FROM_CART, PURCHASE, REFUND, OTHER = range(7)

ID_FIELDS = ("item_id", "category", "brand", "order_id", "session_id", "event_id")
NUMBER_FIELDS = ("price", "quantity", "amount")
# Only these ids are ever shown again, so only their text is kept beside their codes.
NAMED_FIELDS = ("item_id", "category", "brand")

# `kind` indexes KIND_NAMES, or is the code of another name: min(kind, OTHER) groups those.
# A missing id is 0 and a missing number is NaN. A refund's amount is never positive.
EVENT = np.dtype(
    [("time", "<i8"), ("kind", "<i8")]
    + [(name, "<i8") for name in ID_FIELDS]
    + [(name, "<f8") for name in NUMBER_FIELDS]
)
UNNAMED_KIND = -1


def kind_of(name: str) -> int:
    if not name:
        return UNNAMED_KIND
    return KIND_NAMES.index(name) if name in KIND_NAMES else code_of(name)


def complete(events: np.ndarray) -> None:
    """Fill in, in place, what an event may leave out: its amount and its kind."""
    amount, quantity, kind = events["amount"], events["quantity"], events["kind"]
    np.copyto(amount, events["price"] * np.where(np.isnan(quantity), 1.0, quantity), where=np.isnan(amount))
    unnamed = kind == UNNAMED_KIND
    kind[unnamed] = PURCHASE
    kind[unnamed & ((quantity < 0) | (amount < 0))] = REFUND
    np.negative(amount, out=amount, where=(kind == REFUND) & (amount > 0))


@dataclass
class EventBatch:
    """Events in any order, with the text behind their codes."""

    customers: np.ndarray  # a customer's code for each event
    events: np.ndarray
    customer_ids: dict[int, str]
    names: dict[int, str]

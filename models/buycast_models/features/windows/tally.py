"""One pass over a history, leaving a row of running sums for each series of events.

A series is something that recurs, such as days with a view, or money spent. Its sums are plain and faded
at four speeds, so that a model can weigh the recent against the old.
"""

import numpy as np

from buycast_models.compiled import kernel, subroutine
from buycast_models.events.records import CART, DAY, OTHER, PURCHASE, REFUND

_KINDS = ("view", "favorite", "cart", "remove_from_cart", "purchase", "refund", "other", "event")
SERIES = (
    *(f"{kind}s" for kind in _KINDS),
    *(f"{kind}_days" for kind in _KINDS),
    *(f"open_{kind}s" for kind in _KINDS[: CART + 1]),  # since the last purchase
    "spend",
    "refunded",
    "new_items",  # first met
    "items_bought",  # each once an occasion
    "items_rebought",
    "occasion",
)
ANY, DAYS, OPEN = OTHER + 1, len(_KINDS), 2 * len(_KINDS)
SPEND, REFUNDED, NEW_ITEMS, ITEMS_BOUGHT, ITEMS_REBOUGHT, OCCASION = range(len(SERIES) - 6, len(SERIES))
ORDERS = DAYS + PURCHASE

# Each sum fades four times as fast as the one before. The others are ages in days, and the last day counted.
STATS = ("total", "long", "medium", "short", "brief", "first", "last", "previous", "day")
TOTAL, LONG, MEDIUM, SHORT, BRIEF, FIRST, LAST, PREVIOUS, LAST_DAY = range(len(STATS))
# The last row is no series: it holds what is known of single purchase occasions.
ORDER_ID, LAST_VALUE, LARGEST_VALUE, SQUARED_GAPS = range(4)

Fading = tuple[float, float, float, float]


@kernel
def fading(age: float, memory: float) -> Fading:
    """Weights for an event of this age; the longest falls to 1/e in `memory` days."""
    long = np.exp(-min(age / memory, 10.0))  # held above where the powers become slow subnormal numbers
    medium = long**4
    short = medium**4
    return long, medium, short, short**4


@subroutine
def _add(tally: np.ndarray, series: int, size: float, age: float, faded: Fading) -> None:
    if tally[series, TOTAL] == 0:
        tally[series, FIRST] = age
    tally[series, PREVIOUS], tally[series, LAST] = tally[series, LAST], age
    tally[series, TOTAL] += size
    for speed in range(4):
        tally[series, LONG + speed] += size * faded[speed]


@subroutine
def _starts_day(tally: np.ndarray, series: int, day: int) -> bool:
    started = tally[series, TOTAL] == 0 or tally[series, LAST_DAY] != day
    tally[series, LAST_DAY] = day
    return started


@subroutine
def observe(tally: np.ndarray, event: np.void, age: float, faded: Fading) -> None:
    """Count an event. Purchases of one day (in UTC), or of one order, are one occasion."""
    kind, day = min(event["kind"], OTHER), event["time"] // DAY
    amount = 0.0 if np.isnan(event["amount"]) else min(max(event["amount"], -1e15), 1e15)
    new_day = _starts_day(tally, DAYS + kind, day)
    if kind == PURCHASE:
        order = float(event["order_id"])
        new_day &= order == 0 or order != tally[OCCASION, ORDER_ID]
        tally[OCCASION, ORDER_ID] = order
        if new_day:
            if tally[ORDERS, TOTAL]:
                tally[OCCASION, SQUARED_GAPS] += (tally[ORDERS, LAST] - age) ** 2
            tally[OCCASION, LARGEST_VALUE] = max(tally[OCCASION, LARGEST_VALUE], tally[OCCASION, LAST_VALUE])
            tally[OCCASION, LAST_VALUE] = 0
        tally[OCCASION, LAST_VALUE] += amount
        _add(tally, SPEND, amount, age, faded)
        for series in range(OPEN, OPEN + CART + 1):
            for stat in range(TOTAL, BRIEF + 1):
                tally[series, stat] = 0
    elif kind == REFUND:
        _add(tally, SPEND, amount, age, faded)
        _add(tally, REFUNDED, -amount, age, faded)
    else:
        _add(tally, kind, 1.0, age, faded)
        _add(tally, ANY, 1.0, age, faded)
        if kind <= CART:
            _add(tally, OPEN + kind, 1.0, age, faded)
    if new_day:
        _add(tally, DAYS + kind, 1.0, age, faded)
    if _starts_day(tally, DAYS + ANY, day):
        _add(tally, DAYS + ANY, 1.0, age, faded)
    tally[DAYS + kind, LAST] = tally[DAYS + ANY, LAST] = age


@subroutine
def observe_item(tally: np.ndarray, met: np.ndarray, event: np.void, age: float, faded: Fading) -> None:
    """Count the variety in a history. `met` is a hash table of items and their last purchase occasions."""
    code = event["item_id"] or event["brand"] or event["category"]
    if not code or event["kind"] == REFUND:
        return
    slot = code & (len(met) - 1)
    while met[slot, 0] and met[slot, 0] != code:
        slot = (slot + 1) & (len(met) - 1)
    if not met[slot, 0]:
        met[slot, 0] = code
        _add(tally, NEW_ITEMS, 1.0, age, faded)
    if event["kind"] == PURCHASE and met[slot, 1] != tally[ORDERS, TOTAL]:
        _add(tally, ITEMS_BOUGHT, 1.0, age, faded)
        if met[slot, 1]:
            _add(tally, ITEMS_REBOUGHT, 1.0, age, faded)
        met[slot, 1] = tally[ORDERS, TOTAL]

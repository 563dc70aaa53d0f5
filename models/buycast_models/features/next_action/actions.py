"""What a visitor does next, as six classes."""

import numpy as np

from buycast_models.compiled import kernel, subroutine
from buycast_models.events import records
from buycast_models.events.histories import Histories
from buycast_models.events.records import SECOND

ACTIONS = ("view", "move", "favorite", "cart", "purchase", "leave")
VIEW, MOVE, FAVORITE, CART, PURCHASE, LEAVE = range(6)
NO_ACTION = -1
# A visit ends when this long passes without an event.
VISIT_GAP = 1800 * SECOND


@kernel
def action_of(following: np.void, current_item: int) -> int:
    """The class of an event, for a visitor who was on `current_item`. Other kinds of event have none."""
    kind = following["kind"]
    if kind == records.VIEW:
        return VIEW if current_item != 0 and following["item_id"] == current_item else MOVE
    if kind == records.FAVORITE:
        return FAVORITE
    if kind == records.CART:
        return CART
    return PURCHASE if kind == records.PURCHASE else NO_ACTION


@kernel
def step_between(event: np.void, following: np.void) -> int:
    """The class of the step between neighbours. Events of one moment are seen together, so make no step."""
    wait = following["time"] - event["time"]
    if wait > VISIT_GAP:
        return LEAVE
    return action_of(following, event["item_id"]) if wait else NO_ACTION


def next_actions(histories: Histories, last_time: int) -> np.ndarray:
    """Each event's label. The log's last 30 minutes have none: there, only the visitors who stayed show."""
    return _next_actions(histories.events, histories.offsets, last_time)


@kernel
def _next_actions(events: np.ndarray, offsets: np.ndarray, last_time: int) -> np.ndarray:
    labels = np.empty(len(events), np.int64)
    for customer in range(len(offsets) - 1):
        end = offsets[customer + 1]
        for i in range(offsets[customer], end):
            if events[i]["time"] > last_time - VISIT_GAP:
                labels[i] = NO_ACTION
            else:
                labels[i] = step_between(events[i], events[i + 1]) if i + 1 < end else LEAVE
    return labels


@subroutine
def count_until(history: np.ndarray, as_of: int) -> int:
    """How many of a history's events are at or before `as_of`."""
    low, high = 0, len(history)
    while low < high:
        middle = (low + high) // 2
        if history[middle]["time"] <= as_of:
            low = middle + 1
        else:
            high = middle
    return low

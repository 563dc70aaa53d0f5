"""One order for a customer's events, whatever order they arrived in."""

import numpy as np

from buycast_models.compiled import kernel, subroutine
from buycast_models.events.records import OTHER


@kernel
def _mix(state: np.uint64, word: int) -> np.uint64:
    state = (state ^ np.uint64(word)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(32))


@kernel
def content_key(event: np.void) -> np.int64:
    """Equal for equal events, and rising with the kind: at one moment, views sort before purchases.

    Stored events are in this order, so it cannot change.
    """
    state = np.uint64(1)
    for code in (event["kind"], event["item_id"], event["category"], event["brand"]):
        state = _mix(state, code)
    for code in (event["order_id"], event["session_id"], event["event_id"]):
        state = _mix(state, code)
    for number in (event["price"], event["quantity"], event["amount"]):
        # Rounded, because two exports may spell 0.1 + 0.2 differently.
        state = _mix(state, -1 if np.isnan(number) else int(np.rint(min(max(number, -9e14), 9e14) * 1e4)))
    return (min(event["kind"], OTHER) << 60) | np.int64(state >> np.uint64(4))


@kernel
def sort_histories(events: np.ndarray, offsets: np.ndarray) -> None:
    """Sort each customer's slice in place by time, and equal times by `content_key`."""
    for customer in range(len(offsets) - 1):
        history = events[offsets[customer] : offsets[customer + 1]]
        if _in_order(history):
            continue
        keys, times = np.empty(len(history), np.int64), np.empty(len(history), np.int64)
        for i in range(len(history)):
            keys[i] = content_key(history[i])
        by_key = np.argsort(keys, kind="mergesort")
        for i in range(len(history)):
            times[i] = history[by_key[i]]["time"]
        by_time = np.argsort(times, kind="mergesort")
        unsorted = history.copy()
        for i in range(len(history)):
            history[i] = unsorted[by_key[by_time[i]]]


@subroutine
def _in_order(history: np.ndarray) -> bool:
    for i in range(1, len(history)):
        step = history[i]["time"] - history[i - 1]["time"]
        if step < 0 or (step == 0 and content_key(history[i]) < content_key(history[i - 1])):
            return False
    return True

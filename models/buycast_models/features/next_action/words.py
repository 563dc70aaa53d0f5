"""A visitor's features in plain words."""

import numpy as np

from buycast_models.events.records import SECOND
from buycast_models.features.next_action import columns as at
from buycast_models.features.next_action.actions import VISIT_GAP
from buycast_models.features.next_action.history import LAST_PAGES, NEVER
from buycast_models.features.words import counted

_EVENTS = (
    "a view",
    "a favorite",
    "an addition to the cart",
    "a removal from the cart",
    "a purchase",
    "a refund",
    "other activity",
)
_DOES = ("views the same item", "moves on", "favorites", "adds to the cart", "buys", "leaves")
_DO = ("view the same item", "move on", "favorite", "add to the cart", "buy", "leave")
_ARRIVALS = (
    "viewed the same item again",
    "moved here from another page",
    "went on to favorite an item",
    "went on to add to the cart",
    "went on to buy",
    "has just begun this visit",
)


def describe(row: np.ndarray, group: str) -> str:
    """What a row with at least one event says of a group of `columns.GROUPS`."""
    start, values = at.GROUPS[group][0], row[at.GROUPS[group]]
    if at.GAPS <= start < at.HABITS:
        return _counts(start, group, np.expm1(values))
    if at.HABITS <= start < at.PERCEPTION:
        return _lift(start, group, values)
    first, largest = values[0], int(values.argmax())
    match start:
        case at.IDLE:
            return f"no event for {_span(first)}"
        case at.LAST_KIND:
            return f"the last event was {_EVENTS[largest]}"
        case at.EARLIER_STEPS:
            return _ARRIVALS[largest] if values[: at.CLASSES].any() else "no step led to the last event"
        case at.STAGE:
            return f"reached the stage of {at.STAGES[int(first)]}"
        case at.HOUR:
            minute = round(np.arctan2(first, values[1]) / (2 * np.pi) * 1440) % 1440
            return f"last event at {minute // 60:02}:{minute % 60:02} UTC"
        case at.PERCEPTION:
            return f"chose the first pages mostly by {at.ATTRIBUTE_NAMES[largest]}"
        case at.ATTRIBUTES:
            return f"this item ranks above {values[largest]:.0%} of items by {at.ATTRIBUTE_NAMES[largest]}"
        case at.LINKS:
            return f"visitors went from this item to {counted(np.expm1(first), 'other')}"
        case at.STAYING:
            return "no pheromone to follow" if np.isnan(first) else f"{first:.0%} of ants stay on this item"
    return f"{group} is {np.expm1(first):.2f}"


def _lift(start: int, group: str, values: np.ndarray) -> str:
    """Words the class that departs most from the usual."""
    step = int(np.abs(values).argmax())
    if not values[step]:
        return f"nothing is known yet of {group}"
    times = np.exp(values[step])
    slight = f"{abs(times - 1):.0%} {'more' if times > 1 else 'less'} than usual"
    lift = f"{times:.1f} times as often as usual" if times >= 2 else slight
    if start < at.CROWD:
        return f"{_DOES[step]} {lift} {group.removeprefix('habits ')}"
    return f"{group} {_DO[step]} {lift}"


def _counts(start: int, group: str, values: np.ndarray) -> str:
    first = values[0]
    match start:
        case at.GAPS:
            began = first > 1.5 * VISIT_GAP / SECOND
            return (
                "no earlier event in this visit" if began else f"{_span(first)} between the last two events"
            )
        case at.PACE:
            known = values[~np.isnan(values)]
            return f"about {_span(known[0])} between events" if len(known) else "no visit had a second event"
        case at.VISIT:
            return f"{counted(first, 'event')} in this visit, over {_span(values[1])}"
        case at.BREAK:
            return (
                "no earlier visit" if np.isclose(first, NEVER) else f"{_span(first)} between the last visits"
            )
        case at.HISTORY:
            return f"{counted(first, 'event')} in {counted(values[1], 'recent visit')}"
        case at.ON_ITEM | at.IN_CATEGORY | at.OF_BRAND:
            return f"{counted(values[3:].sum(), 'earlier event')} {group.removeprefix('events ')}"
        case at.OPEN_CART:
            return f"{counted(first, 'earlier addition')} to the cart since the last purchase"
        case at.VARIETY:
            return f"{counted(first, 'different item')} in the last {LAST_PAGES} events"
        case at.PRICE:
            return "no price" if np.isnan(first) else f"the item costs {first:,.2f}"
    if np.isclose(first, NEVER):
        return f"no earlier {group.removeprefix('last ')}"
    return f"previous {group.removeprefix('last ')} {_span(first)} before the last event"


def _span(seconds: float) -> str:
    """
    >>> [_span(seconds) for seconds in (1, 100, 900, 400_000)]
    ['1 second', '100 seconds', '15 minutes', '5 days']
    """
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(seconds / length, unit)
    return counted(seconds, "second")

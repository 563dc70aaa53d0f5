"""The layout of a visitor's feature vector. Stored versions depend on it."""

from buycast_models.events.records import OTHER
from buycast_models.features.next_action.actions import ACTIONS

KINDS, CLASSES = OTHER + 1, len(ACTIONS)
GROUPS: dict[str, list[int]] = {}


def _group(name: str, width: int = 1) -> int:
    start = sum(map(len, GROUPS.values()))
    GROUPS[name] = list(range(start, start + width))
    return start


# Seconds since the last event, or NaN without one. Every other column describes the moment of that event.
IDLE = _group("time since the last event")
LAST_KIND = _group("last event", KINDS)
EARLIER_STEPS = _group("steps before the last event", 2 * CLASSES)
STAGE = _group("stage")
HOUR = _group("time of day", 4)

# Counts and seconds, up to HABITS, are stored as log(1 + value).
GAPS = _group("time between the last events", 3)
PACE = _group("usual pace", 2)  # in this visit, and in all
VISIT = _group("this visit", 2 + KINDS)  # events, seconds, and events of each kind
BREAK = _group("break before this visit")
HISTORY = _group("history", 3)  # events, visits, seconds
ON_ITEM = _group("events on this item", 3 + KINDS)  # in a row, events since, seconds since, of each kind
IN_CATEGORY = _group("events in this category", 3 + KINDS)
OF_BRAND = _group("events on this brand", 3 + KINDS)
SINCE_FAVORITE = _group("last favorite", 2)  # seconds, events
SINCE_CART = _group("last addition to the cart", 2)
SINCE_PURCHASE = _group("last purchase", 2)
OPEN_CART = _group("additions to the cart since the last purchase")
VARIETY = _group("variety of the last pages", 2)  # items, categories
PRICE = _group("price", 2)  # this item's, and the mean of those before

# For each class, the log of how much more often than usual it followed, among some of the visitor's steps.
HABIT_NAMES = (
    "in the last few steps",
    "in recent steps",
    "over the whole history",
    "in this visit",
    "after this kind of event",
    "in this category",
    "at this pace",
    "at this time of day",
    "after such a change of page",
)
HABITS, *_ = [_group(f"habits {name}", CLASSES) for name in HABIT_NAMES]

# The same for all visitors' steps from this item, category and brand.
CROWD_FIELDS = ("item_id", "category", "brand")
CROWD, *_ = [_group(f"others on this {field.removesuffix('_id')}", CLASSES) for field in CROWD_FIELDS]

ATTRIBUTE_NAMES = ("price", "brand", "comments", "sales", "preference")
PERCEPTION = _group("perception", len(ATTRIBUTE_NAMES))
ATTRIBUTES = _group("item attributes", len(ATTRIBUTE_NAMES))
LINKS = _group("links from this item")
ITEM_PHEROMONE = _group("pheromone on this item")
LINK_PHEROMONE = _group("pheromone on the links", 2)  # mean, highest
STAYING = _group("chance that an ant stays")
INTENSITY = _group("intensity of intent", 2)  # here, and expected on the next item
WIDTH = sum(map(len, GROUPS.values()))

STAGES = ("attention", "interest", "desire", "action")
ATTENTION, INTEREST, DESIRE, ACTION = range(4)

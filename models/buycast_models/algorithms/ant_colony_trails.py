"""Replay visitors as ants: item attributes, then the deposit and evaporation of pheromone."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import rankdata

from buycast_models.compiled import kernel
from buycast_models.events.histories import Histories
from buycast_models.events.records import CART, FAVORITE, OTHER, PURCHASE, VIEW
from buycast_models.features.next_action.actions import VISIT_GAP, count_until
from buycast_models.features.next_action.colony import MOST_LINKS, Colony, match, perceive

# What an event of each kind deposits, before the match: the paper's order of intensity.
_DEPOSIT = np.zeros(OTHER + 1)
_DEPOSIT[[VIEW, FAVORITE, CART, PURCHASE]] = 1, 2, 3, 4


def lay_trails(
    histories: Histories, given: np.ndarray, ticks: Sequence[int], alpha: float, beta: float, rho: float
) -> Iterator[Colony]:
    """The colony at each of the ascending moments `ticks`, from the events up to that moment alone.

    At each tick the share `rho` of the pheromone evaporates, and the events since the last one add theirs.
    `given` holds the attributes that the shop supplied.
    """
    events = histories.events
    time, kind = events["time"].copy(), np.minimum(events["kind"], OTHER)
    items = np.union1d(events["item_id"], given["item_id"])
    items = items[items != 0]
    # As in a colony, the row after the last item is the unknown one; events without an item fall on it.
    size = len(items) + 1
    item = np.where(events["item_id"] != 0, items.searchsorted(events["item_id"]), len(items))
    has_item, strength = item < len(items), _DEPOSIT[kind]

    follows = (np.diff(histories.owners) == 0) & (np.diff(time) <= VISIT_GAP)
    arrivals = np.flatnonzero(follows & has_item[:-1] & has_item[1:] & (strength[1:] > 0)) + 1
    stays, moves = (
        arrivals[item[arrivals] == item[arrivals - 1]],
        arrivals[item[arrivals] != item[arrivals - 1]],
    )
    links, link = np.unique(item[moves - 1] * size + item[moves], return_inverse=True)
    source, target = np.divmod(links, size)

    scent, stay, deposits = np.zeros(size), np.zeros(size), np.zeros(len(links))
    previous = np.iinfo(np.int64).min
    for tick in ticks:
        known = time <= tick
        attributes = _attributes(events, item, known & has_item, given, items)
        suited = _matches(events, histories.offsets, tick, item, items, attributes)
        laid = suited * strength * (has_item & (time > previous))
        scent = (1 - rho) * scent + np.bincount(item, laid, size)
        stay = (1 - rho) * stay + np.bincount(item[stays], laid[stays], size)
        deposits = (1 - rho) * deposits + np.bincount(link, laid[moves], len(links))
        previous = tick

        taken = np.bincount(link, known[moves], len(links))
        live = np.flatnonzero(deposits)
        live = live[np.lexsort((-deposits[live], source[live]))]
        closeness = taken[live] / np.bincount(source, taken, size)[source[live]]
        trails = deposits[live] / closeness  # equation 4
        degree, highest = np.bincount(source[live], minlength=size), np.zeros(size)
        np.maximum.at(highest, source[live], trails)
        mean = np.bincount(source[live], trails, size) / np.maximum(degree, 1)
        kept = np.arange(len(live)) - (degree.cumsum() - degree)[source[live]] < MOST_LINKS
        yield Colony(
            items,
            attributes,
            np.stack([scent, stay, degree, mean, highest], axis=1, dtype=np.float32),
            np.append(0, np.minimum(degree, MOST_LINKS).cumsum()).astype(np.int32),
            target[live[kept]].astype(np.int32),
            trails[kept].astype(np.float32),
            closeness[kept].astype(np.float32),
            float(alpha),
            float(beta),
        )


def _attributes(
    events: np.ndarray, item: np.ndarray, known: np.ndarray, given: np.ndarray, items: np.ndarray
) -> np.ndarray:
    """Price, brand, comments, sales and preference: the shop's own where it gave them, else from events."""
    size = len(items) + 1
    given = given[given["item_id"] != 0]
    listed = items.searchsorted(given["item_id"])
    views = np.bincount(item[known], minlength=size)
    seen = views > 0

    def count(*kinds: int) -> np.ndarray:
        counted = np.bincount(item[known & np.isin(events["kind"], kinds)], minlength=size)
        return np.where(seen, counted, np.nan)

    def supplied(name: str) -> np.ndarray:
        values = np.full(size, np.nan)
        values[listed] = given[name]
        return values

    def either(name: str, derived: np.ndarray) -> np.ndarray:
        """Ranked apart, because the shop's figures need not be on the scale of the derived ones."""
        ranks = _ranks(supplied(name))
        return np.where(np.isnan(ranks), _ranks(derived), ranks)

    priced = known & (events["price"] >= 0)
    counted = np.bincount(item[priced], minlength=size)
    price = np.bincount(item[priced], events["price"][priced], size) / np.where(counted, counted, np.nan)
    price = np.where(np.isnan(supplied("price")), price, supplied("price"))

    # A brand is as strong as the attention that its items get.
    brand = np.zeros(size, np.int64)
    np.maximum.at(brand, item[known], events["brand"][known])
    brand[listed] = np.where(given["brand"], given["brand"], brand[listed])
    index = np.unique(brand, return_inverse=True)[1]
    attention = np.where(brand, np.bincount(index, views)[index], np.nan)

    columns = [_ranks(price), _ranks(attention), _ranks(supplied("comments"))]
    columns += [either("sales", count(PURCHASE)), either("preference", count(FAVORITE, CART))]
    # An attribute that no item has is left out, and an item without one that others have is middling.
    middling = [0.5 * (not np.isnan(column).all()) for column in columns[:3]] + [0.5, 0.5]
    table = np.stack(columns, axis=1, dtype=np.float32)
    return np.where(np.isnan(table), np.array(middling, np.float32), table)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Mid-ranks between 0 and 1, with NaN kept.

    >>> _ranks(np.array([7.0, np.nan, 1.0, 7.0, 9.0])).tolist()
    [0.5, nan, 0.125, 0.5, 0.875]
    """
    return (rankdata(values, nan_policy="omit") - 0.5) / np.count_nonzero(~np.isnan(values))


@kernel
def _matches(
    events: np.ndarray,
    offsets: np.ndarray,
    tick: int,
    item: np.ndarray,
    items: np.ndarray,
    attributes: np.ndarray,
) -> np.ndarray:
    """How well each event's item suits its visitor, and 0 for events after the tick."""
    suited = np.zeros(len(events))
    for customer in range(len(offsets) - 1):
        start = offsets[customer]
        end = start + count_until(events[start : offsets[customer + 1]], tick)
        perception = perceive(events[start:end], items, attributes)
        for i in range(start, end):
            suited[i] = match(perception, attributes[item[i]])
    return suited

"""What follows from a tally: the pace and size of orders, and the forecasts of BG/NBD."""

import numpy as np

from buycast_models.compiled import subroutine
from buycast_models.features.windows.tally import (
    ANY,
    DAYS,
    FIRST,
    ITEMS_BOUGHT,
    ITEMS_REBOUGHT,
    LARGEST_VALUE,
    LAST,
    LAST_VALUE,
    OCCASION,
    ORDERS,
    PREVIOUS,
    REFUNDED,
    SPEND,
    SQUARED_GAPS,
    TOTAL,
)

RHYTHM = (
    "orders.rate",
    "orders.mean_gap",
    "orders.last_gap",
    "orders.overdue",
    "orders.due",
    "orders.irregularity",
    "orders.per_active_day",
    "activity.rate",
    "value.mean",
    "value.last",
    "value.largest",
    "spend.rate",
    "refunded.share",
    "items_rebought.share",
    "bg_nbd.alive",
    "bg_nbd.odds",
    "bg_nbd.orders",
    "bg_nbd.spend",
)


@subroutine
def bg_nbd(
    repeats: float, last_age: float, first_age: float, days: float, shape: np.ndarray
) -> tuple[float, float, float]:
    """The chance of being active, the chance of an order within `days`, and the orders expected.

    `shape` is (r, alpha, a, b) of Fader, Hardie and Lee (2005). The expectation takes the mean chance of
    dropping out in place of its distribution, which spares a hypergeometric function.
    """
    r, alpha, a, b = shape[0], shape[1], shape[2], shape[3]
    alive, exposure = 1.0, alpha + first_age
    if repeats:
        silence = (r + repeats) * np.log(exposure / (exposure - last_age))
        alive = 1 / (1 + a / (b + repeats - 1) * np.exp(min(silence, 30.0)))
    dropout = a / (a + b + repeats)
    chance = -np.expm1(-(r + repeats) * np.log1p(days / exposure))
    expected = -np.expm1(-(r + repeats) * np.log1p(dropout * days / exposure)) / dropout
    return alive, alive * chance, alive * expected


@subroutine
def describe_rhythm(tally: np.ndarray, days: float, shape: np.ndarray, out: np.ndarray) -> None:
    """Write the values that RHYTHM names, for a horizon of `days`. Rates are by the horizon."""
    orders, first, last = tally[ORDERS, TOTAL], tally[ORDERS, FIRST], tally[ORDERS, LAST]
    active, horizons = tally[DAYS + ANY, TOTAL], 1 + tally[DAYS + ANY, FIRST] / days
    spend, refunded = tally[SPEND, TOTAL], tally[REFUNDED, TOTAL]
    gap = (first - last) / (orders - 1) if orders > 1 else np.nan
    value = spend / orders if orders else 0.0
    alive, chance, expected = bg_nbd(orders - 1, last, first, days, shape) if orders else (0.0, 0.0, 0.0)
    values = (
        orders / horizons,
        gap,
        tally[ORDERS, PREVIOUS] - last if orders > 1 else np.nan,
        last / (gap + 1),
        (last + days) / (gap + 1),
        tally[OCCASION, SQUARED_GAPS] / (orders - 1) / (gap * gap + 1) if orders > 2 else np.nan,
        orders / (active + 1),
        active / horizons,
        value,
        tally[OCCASION, LAST_VALUE],
        max(tally[OCCASION, LARGEST_VALUE], tally[OCCASION, LAST_VALUE]),
        spend / horizons,
        refunded / max(spend + refunded, refunded) if refunded > 0 else 0.0,
        tally[ITEMS_REBOUGHT, TOTAL] / (tally[ITEMS_BOUGHT, TOTAL] + 1),
        alive,
        chance / (1.001 - chance),
        expected,
        expected * value,
    )
    for i in range(len(values)):
        out[i] = values[i]

"""Which features a dataset supports, and on what scales."""

import numpy as np

from buycast_models.events.records import DAY, KIND_NAMES, SECOND
from buycast_models.events.summary import EventSummary
from buycast_models.features.windows.vector import COUNTERPART, Population, WindowFeatures

_FADED = ("long", "medium", "short")
_AGES = ("first", "last", "mean_gap", "last_gap")
_MONEY = ("spend", "value", "refunded")


def choose_features(
    summary: EventSummary, per: str | None, horizon_days: float, order_value: float, population: Population
) -> WindowFeatures:
    """`order_value` is the size of a typical purchase, which makes the features free of the currency."""
    has = {name for name, count in summary.counts.items() if count}
    columns = [f"customer.{name}" for name in _own(has, brief=per is not None) + _variety(has)]
    if per:
        columns += [f"pair.{name}" for name in _own(has, brief=False)]
        columns += [f"counterpart.{name}" for name in COUNTERPART]
    if horizon_days < 1:
        columns += ["clock.hour.cosine", "clock.hour.sine"]
    # Over weeks the hour of an event tells nothing, and whole days keep date-only data free of the clock.
    tick = 60 * SECOND if "time_of_day" in has and horizon_days < 14 else DAY
    age_unit = max(horizon_days / 10, tick / DAY)
    units = np.array([_unit(name, age_unit, order_value) for name in columns])
    return WindowFeatures(per, horizon_days, 4 * max(horizon_days, 1), tick, columns, units, population)


def directions(features: WindowFeatures) -> np.ndarray:
    """For each column, 1 or -1 where more is known to raise or to lower the chance, and otherwise 0."""
    own, preferences = "pair" if features.per else "customer", features.population.preferences
    signs = [_direction(*name.split(".")[1:]) if name.startswith(own) else 0 for name in features.columns]
    return np.array(signs + [0] * (len(preferences.codes) if preferences else 0))


def _direction(series: str, stat: str) -> int:
    if stat == "first" or series.startswith(("refund", "remove")) or (series == "orders" and stat != "rate"):
        return 0
    return -1 if stat == "last" and series != "value" else 1


def _of(series: str, *stats: str) -> list[str]:
    return [f"{series}.{stat}" for stat in stats]


def _own(has: set[str], brief: bool) -> list[str]:
    """The features of one stream of events. Beside a pair's, the customer's are `brief`."""
    names = ["event_days.total", *_of("purchase_days", "total", *_FADED, "first", "last")]
    names += _of("bg_nbd", "alive", "odds", "orders") + _of("orders", "rate")
    if not brief:
        names += _of("orders", "mean_gap", "last_gap", "overdue", "due", "irregularity")
        names += ["purchase_days.brief"]
    if browsing := [kind for kind in (*KIND_NAMES[:4], "other") if kind in has]:
        names += _of("event_days", *_FADED, "brief", "first", "last") + _of(
            "events", "total", *_FADED, "brief"
        )
        names += ["activity.rate", "orders.per_active_day"]
    for kind in browsing:
        if kind != "view":
            names += _of(f"{kind}s", "total", "medium", "brief") + _of(f"{kind}_days", "long", "last")
        if kind in KIND_NAMES[:3]:
            names += _of(f"open_{kind}s", "long", "short")
    if "amount" in has:
        names += _of("spend", "total", *_FADED, "rate") + _of("value", "mean", "last", "largest")
        names += ["bg_nbd.spend"]
    if "refund" in has:
        names += _of("refund_days", "total", "medium") + (["refunded.share"] if "amount" in has else [])
    return names


def _variety(has: set[str]) -> list[str]:
    if not has & {"item_id", "brand", "category"}:
        return []
    return (
        _of("new_items", "total", "medium")
        + _of("items_bought", "long", "medium")
        + _of("items_rebought", "long", "share")
    )


def _unit(column: str, age_unit: float, order_value: float) -> float:
    """The value at which a column turns from linear to logarithmic."""
    _, series, stat = column.split(".")
    if stat == "share":
        return 0.05
    if series in _MONEY or stat == "spend":
        return order_value / 4
    if stat in _AGES:
        return age_unit
    if series == "bg_nbd" and stat != "alive":
        return 0.02
    return 1.0

"""Columns gathered into features that a person would name, and their values in words."""

from collections.abc import Mapping
from math import atan2, isnan, pi

import numpy as np

from buycast_models.features.windows.vector import SEEN, WindowFeatures
from buycast_models.features.words import counted

# Each group's series, as they are named in the columns.
_GROUPS = {
    "orders": ("purchase_days", "orders"),
    "buying pace": ("bg_nbd",),
    "spend": ("spend", "value"),
    "refunds": ("refund_days", "refunded"),
    "activity": ("event_days", "activity", "events", "open_views", "others", "other_days"),
    "favorites": ("favorites", "favorite_days", "open_favorites"),
    "cart": ("carts", "cart_days", "open_carts", "remove_from_carts", "remove_from_cart_days"),
    "variety": ("new_items", "items_bought", "items_rebought"),
}
_GROUP_OF = {series: group for group, members in _GROUPS.items() for series in members}
_APART = {
    "purchase_days.last": "last order",
    "purchase_days.long": "buying pace",
    "purchase_days.medium": "buying pace",
    "purchase_days.short": "last order",
    "purchase_days.brief": "last order",
    "orders.overdue": "last order",
    "orders.due": "last order",
    "bg_nbd.alive": "last order",
    "bg_nbd.spend": "spend",
    "purchase_days.first": "first order",
    "event_days.last": "last visit",
    "event_days.brief": "last visit",
    "events.brief": "last visit",
    "hour.cosine": "time of day",
    "hour.sine": "time of day",
}
PREFERENCES = "preferences"


def noun_of(per: str | None) -> str:
    return (per or "").removesuffix("_id")


def group_columns(columns: list[str], per: str | None, preferences: int) -> dict[str, list[int]]:
    """The columns of each group. The `preferences` columns of TGI come after the named ones."""
    groups: dict[str, list[int]] = {}
    for place, column in enumerate(columns):
        scope, name = column.split(".", 1)
        if scope == "counterpart":
            group = f"{noun_of(per)} popularity"
        elif column == SEEN and "customer.events.total" not in columns:
            group = "orders"
        else:
            group = _APART.get(name) or _GROUP_OF[name.split(".")[0]]
        groups.setdefault(f"{group} ({noun_of(per)})" if scope == "pair" else group, []).append(place)
    if preferences:
        groups[PREFERENCES] = list(range(len(columns), len(columns) + preferences))
    return groups


def describe(features: WindowFeatures, categories: list[str], x: np.ndarray, group: str) -> str:
    """One row's value of a group, such as "last order 212 days ago"."""
    noun = noun_of(features.per)
    if group == PREFERENCES:
        index = 100 * np.exp(x[len(features.columns) :])
        return f"strongest preference is {categories[index.argmax()]} (TGI {index.max():.0f})"
    kind = group.removesuffix(f" ({noun})").removeprefix(f"{noun} ")
    scope = {"popularity": "counterpart", "time of day": "clock"}.get(
        kind, "customer" if kind == group else "pair"
    )
    named = zip(features.columns, features.plain(x).tolist(), strict=True)
    values = {name.removeprefix(f"{scope}."): value for name, value in named}
    text = _words(kind, values, features.horizon_days)
    return f"this {noun}: {text}" if scope in ("pair", "counterpart") else text


def _words(group: str, v: Mapping[str, float], horizon_days: float) -> str:
    match group:
        case "orders":
            return f"ordered on {counted(v['purchase_days.total'], 'day')}"
        case "last order" | "first order":
            return _when(group, v[f"purchase_days.{group.split()[0]}"], "no order yet")
        case "last visit":
            return _when("last seen", v["event_days.last"], "never seen")
        case "buying pace":
            return f"on course for {v['bg_nbd.orders']:.2f} orders in {horizon_days:g} days"
        case "spend":
            return f"spent {v['spend.total']:,.2f}, or {v['value.mean']:,.2f} an order"
        case "refunds":
            return f"refunded on {counted(v['refund_days.total'], 'day')}"
        case "activity":
            return f"{counted(v['events.total'], 'action')} on {counted(v['event_days.total'], 'day')}"
        case "favorites":
            return _when("last favorite", v["favorite_days.last"], "no favorite yet")
        case "cart":
            return _when("last added to the cart", v.get("cart_days.last", np.nan), "nothing put in the cart")
        case "variety":
            return f"{counted(v['new_items.total'], 'product')} in the history"
        case "popularity":
            return (
                f"{counted(v['orders.total'], 'order')} from {counted(v['customers.total'], 'customer')} seen"
            )
        case _:
            return f"it is about {round(atan2(v['hour.sine'], v['hour.cosine']) * 12 / pi) % 24}:00 UTC"


def _when(what: str, days: float, never: str) -> str:
    if isnan(days):
        return never
    if days == 0:
        return f"{what} today"
    if days > 0.99:
        return f"{what} {counted(days, 'day')} ago"
    return f"{what} {counted(days * 24, 'hour') if days > 0.04 else counted(days * 1440, 'minute')} ago"

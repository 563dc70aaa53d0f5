"""How the yes/no tasks take events, and what can be refused before reading them."""

from functools import partial

from buycast_models.errors import DataError
from buycast_models.events.records import DAY, HOUR
from buycast_models.events.summary import EventSummary
from buycast_models.tasks.base import Route
from buycast_models.tasks.spec import Spec

LEAST_PURCHASES = 30
# A history is cut in four: features, and the labels of training, validation and the test.
PARTS = 4
# Short windows start this far apart, so that they meet every time of day.
LEAST_STRIDE = 7 * HOUR
_TOP_SHARE = 0.2
_OF_TABLES = ("target", "positive", "ignore", "text_column")


def on_events(horizon_days: float, by_spend: bool = False) -> Route[EventSummary]:
    """The route of a task with this default horizon, whose label is a purchase, or a rank `by_spend`."""
    own = {"top_share": _TOP_SHARE} if by_spend else {"per": "customer"}
    fields = {"horizon_days": horizon_days, **own, "costs": None}
    return Route(partial(_prepare, horizon_days, by_spend), "buycast_models.training.windows.trainer", fields)


def shortest_horizon(summary: EventSummary) -> int:
    return round(0.04 * DAY) if summary.counts["time_of_day"] else DAY


def _prepare(horizon_days: float, by_spend: bool, spec: Spec, summary: EventSummary) -> Spec:
    spec.refuse(_OF_TABLES, "applies to a table, and this dataset holds events")
    _check_history(spec, summary)
    if by_spend:
        _check_spend(spec, summary)
    elif spec.top_share is not None:
        raise DataError(f"on events, {spec.task} has no top_share; leave it out, or use purchasing_power")
    if spec.per != "customer" and (found := summary.counts[spec.per]) < LEAST_PURCHASES:
        raise DataError(
            f"per is {spec.per}, but {found} events have one and {LEAST_PURCHASES} are needed; "
            f"upload events with a {spec.per} column, or leave per out"
        )
    top_share = (spec.top_share or _TOP_SHARE) if by_spend else None
    return spec.model_copy(update={"horizon_days": spec.horizon_days or horizon_days, "top_share": top_share})


def _check_history(spec: Spec, summary: EventSummary) -> None:
    if (purchases := summary.counts.get("purchase", 0)) < LEAST_PURCHASES:
        raise DataError(
            f"the dataset has {purchases} purchases among {summary.rows} events, and training needs "
            f"{LEAST_PURCHASES}; upload more orders, or map your name for a purchase with event_names"
        )
    shortest, span = shortest_horizon(summary), summary.last_time - summary.first_time
    if spec.horizon_days and spec.horizon_days < 1 and shortest == DAY:
        raise DataError(
            f"horizon_days is {spec.horizon_days:g}, but the events have dates and no times; use 1 or more"
        )
    if span < (needed := PARTS * max(shortest, LEAST_STRIDE)):
        unit, size = ("days", DAY) if shortest == DAY else ("hours", HOUR)
        raise DataError(
            f"the events span {span / size:.3g} {unit}, and training needs {needed / size:.0f}; "
            "upload a longer history"
        )


def _check_spend(spec: Spec, summary: EventSummary) -> None:
    if spec.per != "customer":
        raise DataError(f"{spec.task} ranks customers, not pairs; leave per out")
    if (found := summary.counts["amount"]) < LEAST_PURCHASES:
        raise DataError(
            f"{spec.task} ranks by spend, but {found} events have an amount or a price and "
            f"{LEAST_PURCHASES} are needed; upload orders with one of those columns"
        )

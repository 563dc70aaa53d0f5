"""Events sent as JSON, checked one by one so that a bad one costs only itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from buycast.datasets.event_writes import Arrival
from buycast.datasets.links import NewLink
from buycast.datasets.withdrawals import Notice
from buycast.reading.absent import NO_CUSTOMER, NO_ID
from buycast.reading.vocabulary import LARGEST_NUMBER, event_name, time_limits
from buycast.times import format_time, parse_time
from buycast_models.errors import DataError
from buycast_models.events.histories import Histories
from buycast_models.events.records import EVENT, ID_FIELDS, NAMED_FIELDS, NUMBER_FIELDS, complete, kind_of
from buycast_models.ids import MAX_ID_LENGTH, canonical_id, code_of

# This many are parsed in about a millisecond.
QUICK_EVENTS = 200
_FIELDS = frozenset({"customer_id", "anonymous_id", "timestamp", "event", *ID_FIELDS, *NUMBER_FIELDS})
_NO_CUSTOMER = frozenset(NO_CUSTOMER)
_ABSENT = dict.fromkeys(ID_FIELDS, frozenset(NO_ID))
_FIELD_LIST = ", ".join(sorted(_FIELDS))


@dataclass
class ParsedEvents:
    histories: Histories = field(init=False)
    customer_ids: dict[int, str] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    links: list[NewLink] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    rejected: list[dict[str, Any]] = field(default_factory=list)

    @property
    def arrival(self) -> Arrival:
        return Arrival([self.histories], self.customer_ids, self.names, self.links, self.notices)


def parse_events(events: Sequence[Any]) -> ParsedEvents:
    parsed, limits = ParsedEvents(), time_limits()
    customers, records = [], []
    for position, event in enumerate(events):
        try:
            customer, record = _parse(event, limits, parsed)
        except DataError as error:
            parsed.rejected.append({"position": position, "cause": str(error)})
        else:
            customers.append(customer)
            records.append(record)
    array = np.array(records, EVENT)
    complete(array)
    parsed.histories = Histories.group(np.array(customers, np.int64), array)
    return parsed


def id_field(row: dict[str, Any], name: str) -> str:
    """Empty if it is missing or a word such as "undefined", which would make all guests one customer."""
    try:
        text = canonical_id(row.get(name))
    except DataError as error:
        raise DataError(f"{name}: {error}") from None
    return "" if text in _ABSENT.get(name, _NO_CUSTOMER) else text


def event_time(value: object, limits: tuple[int, int]) -> int:
    time = parse_time(value, "timestamp")
    if not limits[0] <= time <= limits[1]:
        when = "in the future" if time > limits[1] else "too long ago"
        raise DataError(f"timestamp {format_time(time)} is {when}; check the sender's clock")
    return time


def _parse(event: Any, limits: tuple[int, int], parsed: ParsedEvents) -> tuple[int, tuple[Any, ...]]:
    if not isinstance(event, dict):
        raise DataError("an event must be a JSON object")
    if not _FIELDS.issuperset(event):
        event = _with_usual_fields(event)
    customer_id = id_field(event, "customer_id")
    anonymous_id = id_field(event, "anonymous_id") if "anonymous_id" in event else ""
    if not (owner := customer_id or anonymous_id):
        raise DataError("customer_id is missing; give it, or an anonymous_id")
    time = event_time(event.get("timestamp"), limits)
    record: list[Any] = [time, _kind(event)]
    names = {}
    for name in ID_FIELDS:
        if event.get(name) is None:
            record.append(0)
            continue
        record.append(code := code_of(text := id_field(event, name)))
        if code and name in NAMED_FIELDS:
            names[code] = text
    record += [_number(event[name], name) if name in event else math.nan for name in NUMBER_FIELDS]
    parsed.names |= names
    parsed.customer_ids[customer := code_of(owner)] = owner
    if customer_id and anonymous_id:
        parsed.links.append(NewLink(time, anonymous_id, customer_id))
    return customer, tuple(record)


def _with_usual_fields(event: dict[str, Any]) -> dict[str, Any]:
    """Other fields are ignored, unless one may be a misspelled `event`: the row would count as a purchase."""
    event = {name.lower(): value for name, value in event.items()}
    for name in event.keys() - _FIELDS:
        if "event" not in event and name.endswith(("type", "action", "event_name", "eventname", "behavior")):
            raise DataError(f"event is missing while {name!r:.60} is given; the fields are {_FIELD_LIST}")
    return event


def _kind(event: dict[str, Any]) -> int:
    name = event.get("event")
    if name is not None and not (isinstance(name, str) and len(name) <= MAX_ID_LENGTH):
        raise DataError(f"event is {name!r:.60}; give a name such as view, cart or purchase")
    return kind_of(event_name(name) if name else "")


def _number(value: Any, name: str) -> float:
    if value is None or value == "":
        return math.nan
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if isinstance(value, bool) or not abs(number) <= LARGEST_NUMBER:
        raise DataError(f"{name} is {value!r:.60}; give a number of at most {LARGEST_NUMBER:g}")
    return number

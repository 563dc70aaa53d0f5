"""Segment's messages as events and links."""

import re
from typing import Any

from buycast.datasets.json_events import ParsedEvents, event_time, id_field, parse_events
from buycast.datasets.links import NewLink
from buycast.datasets.withdrawals import Notice
from buycast.errors import BodyTooLarge
from buycast.reading.vocabulary import event_name, name_key, time_limits
from buycast.times import format_time, now, parse_time
from buycast.web.routing import MAX_ROWS
from buycast_models.errors import DataError
from buycast_models.ids import code_of

Message = dict[str, Any]
_VISITOR_FIELDS = {"identify": "anonymousId", "alias": "previousId"}
_CANCELLATIONS = ("ordercancelled", "ordercanceled", "cancelledorder", "canceledorder")
# A refund with a property named like this may be of a part, even if that property is not one that is kept.
_NAMES_A_PART = re.compile(
    "product|item|sku|quantity|price|amount|total|revenue|value|partial", re.IGNORECASE
)


def parse_messages(messages: list[Any]) -> ParsedEvents:
    events: list[Message] = []
    origins: list[int] = []
    links, rejected = [], []
    for position, message in enumerate(messages):
        try:
            kind = _object(message, "a message").get("type")
            if kind in ("identify", "alias"):
                links += _links(message, _VISITOR_FIELDS[kind])
            elif kind != "group":
                events += _events(message)
        except DataError as error:
            rejected.append({"position": position, "cause": str(error)})
        origins += [position] * (len(events) - len(origins))
        if len(events) > MAX_ROWS:
            raise BodyTooLarge(f"the messages hold more than {MAX_ROWS:,} events; send smaller batches")
    parsed = parse_events(events)
    parsed.links += links
    faulty = {fault["position"] for fault in parsed.rejected}
    notices = {_notice(event, messages[origins[n]]) for n, event in enumerate(events) if n not in faulty}
    parsed.notices = sorted(filter(None, notices))
    rejected += [fault | {"position": origins[fault["position"]]} for fault in parsed.rejected]
    parsed.rejected = sorted(rejected, key=lambda fault: fault["position"])
    return parsed


def _notice(event: Message, message: Message) -> Notice | None:
    if event["order_id"] is None or not (order := id_field(event, "order_id")):
        return None
    is_refund = event_name(event["event"]) == "refund"
    if not (is_refund or name_key(event["event"]) in _CANCELLATIONS):
        return None
    given = (name for name, value in message["properties"].items() if value not in (None, []))
    is_partial = is_refund and any(map(_NAMES_A_PART.search, given))
    customer = code_of(event["customer_id"] or event["anonymous_id"])
    return Notice(customer, code_of(order), parse_time(event["timestamp"], "timestamp"), is_partial)


def _links(message: Message, visitor_field: str) -> list[NewLink]:
    visitor, customer = id_field(message, visitor_field), id_field(message, "userId")
    return [NewLink(_time(message), visitor, customer)] if visitor and customer else []


def _events(message: Message) -> list[Message]:
    name = id_field(message, "type" if message.get("type") in ("page", "screen") else "event")
    if not name:
        raise DataError("a track call needs an event name, such as Product Viewed")
    properties = _object(message.get("properties") or {}, "properties")
    shared = {
        "customer_id": id_field(message, "userId"),
        "anonymous_id": id_field(message, "anonymousId"),
        "timestamp": format_time(_time(message)),
        "event": name,
        "event_id": (message_id := id_field(message, "messageId")),
        "order_id": properties.get("order_id"),
        "session_id": properties.get("session_id"),
    }
    if event_name(name) not in ("purchase", "refund"):
        return [shared | _product(properties)]
    products = properties.get("products")
    lines = (
        [_product(_object(product, "a product")) for product in products]
        if isinstance(products, list)
        else []
    )
    total = next(
        (properties[key] for key in ("revenue", "total", "value") if properties.get(key) is not None), None
    )
    # Without prices, the order's total is all that is known of its value.
    if all(line["price"] is None for line in lines):
        lines = lines or [_product(properties)]
        lines[0]["amount"] = total
    return [shared | line | {"event_id": message_id and f"{message_id}/{n}"} for n, line in enumerate(lines)]


def _product(properties: Message) -> Message:
    same_names = {name: properties.get(name) for name in ("category", "brand", "price", "quantity")}
    return same_names | {"item_id": id_field(properties, "product_id") or id_field(properties, "sku")}


def _time(message: Message) -> int:
    given = message.get("timestamp") or message.get("originalTimestamp")
    return event_time(given, time_limits()) if given else now()


def _object(value: Any, what: str) -> Message:
    if not isinstance(value, dict):
        raise DataError(f"{what} must be a JSON object")
    return value

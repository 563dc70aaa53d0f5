"""From the rows and events of a request to the histories that a model scores."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from buycast.database.engine import Database
from buycast.datasets.event_reads import recorded_events
from buycast.datasets.event_writes import without_stored
from buycast.datasets.json_events import ParsedEvents, id_field
from buycast.datasets.links import EVERY_LINK, links_around
from buycast.errors import Conflict
from buycast.times import parse_time
from buycast_models.errors import DataError
from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.linked import Link
from buycast_models.ids import code_of

# Which rows, and their subjects. A part is read when it is reached, so a request holds few histories at once.
Parts = Iterator[tuple[slice, Subjects]]
_ROWS_AT_ONCE = 256
_STATE = "SELECT id, last_time, has_links FROM datasets WHERE name = ? AND kind = 'events'"


@dataclass(slots=True)
class Asked:
    """The rows of a request, a list for each field. A counterpart is empty where a row names none."""

    customer_ids: list[str] = field(default_factory=list)
    counterparts: list[str] = field(default_factory=list)
    moments: list[int | None] = field(default_factory=list)


def read_rows(rows: list[dict[str, Any]], per: str | None) -> Asked:
    asked = Asked()
    for position, given in enumerate(rows):
        row = {name.lower(): value for name, value in given.items()}
        try:
            if not (customer_id := id_field(row, "customer_id") or id_field(row, "anonymous_id")):
                raise DataError("customer_id is missing; this model scores customers from their events")
            asked.customer_ids.append(customer_id)
            asked.counterparts.append(id_field(row, per) if per else "")
            asked.moments.append(None if row.get("as_of") is None else parse_time(row["as_of"], "as_of"))
        except DataError as error:
            raise DataError(f"rows[{position}]: {error}") from None
    return asked


def gather(
    database: Database, dataset: str, asked: Asked, sent: ParsedEvents | None, as_of: int | None
) -> tuple[Parts, int, int]:
    """The subjects, the request's `as_of`, and the dataset's id. Nothing is cached, so no event is missed."""
    state = database.rows(_STATE, dataset)
    if not state and sent is None:
        raise Conflict(
            f"the model's dataset {dataset!r} is gone; upload it again, or send the events with the request"
        )
    dataset_id, newest, has_links = state[0] if state else (0, 0, False)
    # Without an `as_of`, a link counts even if it was made after the newest event.
    linked_by = EVERY_LINK if as_of is None else as_of
    if as_of is None:
        as_of = int(sent.histories.events["time"].max(initial=newest)) if sent else newest
    moments = [as_of if moment is None else moment for moment in asked.moments]
    codes = [code_of(customer_id) for customer_id in asked.customer_ids]
    links = (
        [Link(code_of(n.anonymous_id), code_of(n.customer_id), n.linked_at) for n in sorted(sent.links)]
        if sent
        else []
    )
    if has_links:
        links = links_around(database, dataset_id, codes + [link.customer for link in links]) + links
    people: list[tuple[int, ...]] = (
        _people(codes, [linked_by if m is None else m for m in asked.moments], links)
        if links
        else [(code,) for code in codes]
    )

    unstored: dict[int, memoryview] = {}
    if sent:
        fresh = without_stored(database, dataset_id, sent.histories)
        unstored = dict(zip(fresh.customers.tolist(), fresh.to_bytes(), strict=True))
    slices = (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(people), _ROWS_AT_ONCE))
    parts = ((some, _read(database, dataset_id, people[some], moments[some], unstored)) for some in slices)
    return parts, as_of, dataset_id


def _read(
    database: Database,
    dataset_id: int,
    people: list[tuple[int, ...]],
    moments: list[int],
    unstored: dict[int, memoryview],
) -> Subjects:
    distinct = {person: position for position, person in enumerate(dict.fromkeys(people))}
    codes = [code for person in distinct for code in person]
    recorded = recorded_events(database, dataset_id, codes)
    for code in unstored.keys() & codes:
        recorded[code] = recorded.get(code, b"") + unstored[code]
    histories = Histories.from_bytes(
        [person[0] for person in distinct],
        [b"".join([recorded.get(code, b"") for code in person]) for person in distinct],
    )
    who = np.array([distinct[person] for person in people], np.int64)
    return Subjects(histories, who, np.array(moments, np.int64))


def _people(codes: list[int], moments: list[int], links: list[Link]) -> list[tuple[int, ...]]:
    """For each row, the codes that were known to be one person at its moment, the customer's first."""
    of_visitor: dict[int, Link] = {}
    of_customer = defaultdict(list)
    for link in links:
        if link.visitor != link.customer and of_visitor.setdefault(link.visitor, link) is link:
            of_customer[link.customer].append(link)
    people = []
    for code, moment in zip(codes, moments, strict=True):
        own = of_visitor.get(code)
        customer = own.customer if own and own.linked_at <= moment else code
        people.append(
            (customer, *(link.visitor for link in of_customer[customer] if link.linked_at <= moment))
        )
    return people

"""Histories in which anonymous visitors turned out to be customers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from buycast_models.events.histories import Histories
from buycast_models.events.records import EVENT


class Link(NamedTuple):
    visitor: int
    customer: int
    linked_at: int


@dataclass
class LinkedHistories(Histories):
    """Each visitor's events are in their customer's history, and can be taken out again."""

    recorded: Mapping[int, bytes]  # events by the code that they were sent under
    links: Sequence[Link]

    def seen_from(self, moment: int) -> Histories:
        """A visitor who is linked later stands alone until `moment`, and shares the customer's future.

        Otherwise no visitor would ever be seen to buy, since those who do are the ones who get linked.
        """
        later = [link for link in self.links if link.linked_at > moment]
        if not later:
            return self
        whole = _merged(self.recorded, self.links)
        known = _merged(self.recorded, [link for link in self.links if link.linked_at <= moment])
        for visitor, customer, _ in later:
            future = _part(whole[customer], moment, past=False)
            known[customer] = _part(known.get(customer, b""), moment, past=True) + future
            if past := _part(known.pop(visitor, b""), moment, past=True):
                known[visitor] = past + future
        return _histories(known)


def link_histories(recorded: Mapping[int, bytes], links: Sequence[Link]) -> Histories:
    histories = _histories(_merged(recorded, links))
    if not links:
        return histories
    return LinkedHistories(histories.customers, histories.offsets, histories.events, recorded, links)


def _merged(recorded: Mapping[int, bytes], links: Sequence[Link]) -> dict[int, bytes]:
    merged, joining = dict(recorded), defaultdict(list)
    for visitor, customer, _ in links:
        joining[customer].append(merged.pop(visitor, b""))
    return merged | {
        customer: b"".join([merged.get(customer, b""), *parts]) for customer, parts in joining.items()
    }


def _part(records: bytes, moment: int, past: bool) -> bytes:
    events = np.frombuffer(records, EVENT)
    return events.compress((events["time"] <= moment) == past).tobytes()


def _histories(records: Mapping[int, bytes]) -> Histories:
    customers = sorted(code for code, part in records.items() if part)
    return Histories.from_bytes(customers, [records[code] for code in customers])

"""The visitors that next_action learns from, with what was known of who they are at each moment."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.linked import LinkedHistories
from buycast_models.events.log import EventLog
from buycast_models.events.records import EVENT
from buycast_models.features.next_action.colony import FIRST_PAGES
from buycast_models.features.next_action.history import LOOK_BACK

# A larger log is represented by a fair sample of its visitors, and none of them may crowd out the rest.
MOST_EVENTS = 3_000_000
MOST_EVENTS_EACH = 100_000
_ALWAYS = np.iinfo(np.int64).min


@dataclass
class Sample(Histories):
    # For each event sent anonymously, when its visitor was linked to the customer whose history it is in.
    linked_at: np.ndarray

    def as_seen(self, positions: np.ndarray) -> Subjects:
        """The visitors at the moments of these events, without the events that a later link brought them."""
        who, as_of = self.offsets.searchsorted(positions, "right") - 1, self.events["time"][positions]
        if not self.has_links or not len(who):
            return Subjects(self, who, as_of)
        spans = zip(self.offsets[who].tolist(), (positions + 1).tolist(), as_of.tolist(), strict=True)
        visible = [self._visible(*span) for span in spans]
        offsets = np.cumsum([0, *map(len, visible)])
        histories = Histories(self.customers[who], offsets, self.events.take(np.concatenate(visible)))
        return Subjects(histories, np.arange(len(who)), as_of)

    @cached_property
    def has_links(self) -> bool:
        return bool((self.linked_at > _ALWAYS).any())

    def _visible(self, start: int, end: int, moment: int) -> np.ndarray:
        """The positions that the features read, of the events known to be this visitor's."""
        linked_at = self.linked_at[start:end]
        own = start + np.flatnonzero(
            linked_at == linked_at[-1] if linked_at[-1] > moment else linked_at <= moment
        )
        return np.concatenate([own[:FIRST_PAGES], own[FIRST_PAGES:][-LOOK_BACK:]])


def sample_visitors(log: EventLog) -> Sample:
    """Histories in the order of their codes, which are hashes, until they hold MOST_EVENTS events."""
    parts: list[Sample] = []
    for start in range(0, len(log.partitions), 2):
        parts += replace(log, partitions=log.partitions[start : start + 2]).map(_latest_events)
        if sum(len(part.events) for part in parts) >= MOST_EVENTS:
            break
    offsets = np.append(0, np.concatenate([np.diff(part.offsets) for part in parts]).cumsum())
    offsets = offsets[offsets <= MOST_EVENTS]
    return Sample(
        np.concatenate([part.customers for part in parts])[: len(offsets) - 1],
        offsets,
        np.concatenate([part.events for part in parts])[: offsets[-1]],
        np.concatenate([part.linked_at for part in parts])[: offsets[-1]],
    )


def _latest_events(histories: Histories) -> Sample:
    kept = np.arange(len(histories.events)) >= histories.offsets[1:][histories.owners] - MOST_EVENTS_EACH
    latest = histories.where(kept)
    return Sample(latest.customers, latest.offsets, latest.events, _link_times(histories)[kept])


def _link_times(histories: Histories) -> np.ndarray:
    times = np.full(len(histories.events), _ALWAYS)
    if isinstance(histories, LinkedHistories):
        for visitor, customer, linked_at in histories.links:
            if sent := histories.recorded.get(visitor):
                who = histories.customers.searchsorted(customer)
                own = slice(*histories.offsets[who : who + 2])
                anonymous = np.isin(histories.events["time"][own], np.frombuffer(sent, EVENT)["time"])
                times[own][anonymous] = linked_at
    return times

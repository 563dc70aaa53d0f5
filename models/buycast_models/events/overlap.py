"""Which events a history does not have yet."""

import numpy as np

from buycast_models.compiled import kernel
from buycast_models.events.histories import Histories
from buycast_models.events.ordering import content_key


def unseen(new: Histories, stored: Histories, known_ids: list[int]) -> np.ndarray:
    """A mask over `new.events`. Both sets of histories are in ascending order of customer.

    An event with an id is kept once. Equal events without ids are counted: three less two stored is one.
    """
    keep = _unmatched(new.customers, new.offsets, new.events, stored.customers, stored.offsets, stored.events)
    ids = new.events["event_id"]
    if ids.any():
        first = np.zeros(len(ids), bool)
        first[np.unique(ids, return_index=True)[1]] = True
        keep = np.where(ids == 0, keep, first & ~np.isin(ids, np.array(known_ids, np.int64)))
    return keep


@kernel
def _unmatched(
    customers: np.ndarray,
    offsets: np.ndarray,
    events: np.ndarray,
    stored_customers: np.ndarray,
    stored_offsets: np.ndarray,
    stored: np.ndarray,
) -> np.ndarray:
    keep = np.ones(len(events), np.bool_)
    match = 0
    for customer in range(len(customers)):
        while match < len(stored_customers) and stored_customers[match] < customers[customer]:
            match += 1
        if match == len(stored_customers) or stored_customers[match] != customers[customer]:
            continue
        i, j = offsets[customer], stored_offsets[match]
        while i < offsets[customer + 1] and j < stored_offsets[match + 1]:
            mine, theirs = (
                (events[i]["time"], content_key(events[i])),
                (stored[j]["time"], content_key(stored[j])),
            )
            keep[i] = mine != theirs
            i += mine <= theirs
            j += mine >= theirs
    return keep

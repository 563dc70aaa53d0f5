"""Who a forecast is about: customers, or pairs of a customer and a brand, category or item."""

import numpy as np

from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.records import PURCHASE


def qualifying(events: np.ndarray, as_of: int, buyers_only: bool) -> np.ndarray:
    """The events that put their customer, or their pair, among those forecast at `as_of`."""
    past = events["time"] <= as_of
    return past & (events["kind"] == PURCHASE) if buyers_only else past


def subjects_among(
    histories: Histories, chosen: np.ndarray, per: str | None, as_of: int
) -> tuple[Subjects, np.ndarray, np.ndarray]:
    """The distinct subjects of the chosen events, ascending; the events that have one; and which it is."""
    rows = np.flatnonzero(chosen if per is None else chosen & (histories.events[per] != 0))
    owners, counterpart = histories.owners[rows], None
    if per is None:
        starts = np.diff(owners, prepend=-1) != 0
        who, index = owners[starts], starts.cumsum() - 1
    else:
        codes, ranks = np.unique(histories.events[per][rows], return_inverse=True)
        pairs, index = np.unique(owners * len(codes) + ranks, return_inverse=True)
        who, counterpart = pairs // len(codes), codes[pairs % len(codes)]
    return Subjects(histories, who, np.full(len(who), as_of), counterpart), rows, index

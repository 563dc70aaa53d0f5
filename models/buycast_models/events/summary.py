"""What is known of a dataset without reading it, which is enough to refuse a hopeless job at once."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from buycast_models.events.records import DAY, ID_FIELDS, KIND_NAMES, NUMBER_FIELDS, OTHER


@dataclass
class EventSummary:
    rows: int = 0
    first_time: int = 0
    last_time: int = 0
    # Events of each kind (`other` for the rest), events with each optional field, and `time_of_day`.
    counts: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, events: np.ndarray) -> Self:
        if not len(events):
            return cls()
        kinds = np.bincount(np.minimum(events["kind"], OTHER), minlength=OTHER + 1)
        counts = dict(zip((*KIND_NAMES, "other"), kinds.tolist(), strict=True))
        counts |= {name: int(np.count_nonzero(events[name])) for name in ID_FIELDS}
        counts |= {name: len(events) - int(np.isnan(events[name]).sum()) for name in NUMBER_FIELDS}
        # A bare date is midnight in some time zone, and every zone is a whole number of quarter hours off.
        counts["time_of_day"] = int(np.count_nonzero(events["time"] % (DAY // 96)))
        return cls(len(events), int(events["time"].min()), int(events["time"].max()), counts)

    def __add__(self, other: "EventSummary") -> "EventSummary":
        if not (self.rows and other.rows):
            return self if self.rows else other
        return EventSummary(
            self.rows + other.rows,
            min(self.first_time, other.first_time),
            max(self.last_time, other.last_time),
            {name: count + other.counts[name] for name, count in self.counts.items()},
        )

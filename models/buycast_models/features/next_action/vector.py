"""From a visitor's events and a moment to a feature vector, for training and for scoring alike."""

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.events.histories import Subjects
from buycast_models.events.records import SECOND
from buycast_models.features.codes import place_of
from buycast_models.features.next_action import columns as at
from buycast_models.features.next_action.actions import count_until
from buycast_models.features.next_action.colony import Colony, Graph, describe_colony
from buycast_models.features.next_action.history import describe_history


@stored("visit_features")
class VisitFeatures:
    """What was known of all visitors at one moment."""

    usual: np.ndarray  # the share of each class after each kind of event
    colony: Colony
    # For each of CROWD_FIELDS: ascending codes, and their columns with a last row for an unknown code.
    crowd_codes: list[np.ndarray]
    crowd_lifts: list[np.ndarray]

    def of(self, subjects: Subjects) -> np.ndarray:
        """A row for each subject, all NaN for one with no event up to its `as_of`."""
        histories = subjects.histories
        crowd = tuple(self.crowd_codes), tuple(self.crowd_lifts)
        asked = histories.events, histories.offsets, subjects.who, subjects.as_of
        return _features(*asked, self.usual, self.colony.graph, *crowd)


@kernel
def _features(
    events: np.ndarray,
    offsets: np.ndarray,
    who: np.ndarray,
    as_of: np.ndarray,
    usual: np.ndarray,
    graph: Graph,
    crowd_codes: tuple[np.ndarray, ...],
    crowd_lifts: tuple[np.ndarray, ...],
) -> np.ndarray:
    x = np.zeros((len(who), at.WIDTH))
    for n in range(len(who)):
        row, history = x[n], events[offsets[who[n]] : offsets[who[n] + 1]]
        history = history[: count_until(history, as_of[n])]
        if not len(history):
            row[:] = np.nan
            continue
        last = history[-1]
        row[at.IDLE] = (as_of[n] - last["time"]) / SECOND
        describe_history(history, usual, row)
        describe_colony(history, graph, row)
        for field, code in enumerate((last["item_id"], last["category"], last["brand"])):
            lifts = crowd_lifts[field][place_of(crowd_codes[field], code)]
            for step in range(at.CLASSES):
                row[at.CROWD + field * at.CLASSES + step] = lifts[step]
    return x

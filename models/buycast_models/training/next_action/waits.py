"""How long visitors take over each action, and when those who left come back."""

import numpy as np

from buycast_models.compiled import kernel
from buycast_models.events.records import SECOND
from buycast_models.features.next_action.actions import LEAVE, MOVE, NO_ACTION, VIEW, VISIT_GAP, action_of
from buycast_models.features.next_action.columns import CLASSES
from buycast_models.predictors.base import Predictor
from buycast_models.predictors.waiting import WAITS, Waiting
from buycast_models.training.next_action.steps import Steps, class_shares

# How many steps the pooled estimate counts for, against an action's own.
_PRIOR = 10.0


def fit_waiting(predictor: Predictor, steps: Steps, last_time: int) -> Waiting:
    histories = steps.histories
    ends = histories.offsets[histories.offsets.searchsorted(steps.event, "right")]
    wait, action = _following(histories.events, steps.event, ends)
    shares, left = class_shares(steps.y), steps.y == LEAVE
    stayed_y, stayed_wait = steps.y[~left], wait[~left]
    left_at, away, back_with = steps.time[left], wait[left], action[left]
    staying_away = np.append(0.01 * shares[:LEAVE], 1.0)

    pending, returning = np.zeros((2, len(WAITS), CLASSES))
    for n, waited in enumerate(WAITS * SECOND):
        later = np.bincount(stayed_y[stayed_wait > waited], minlength=CLASSES)
        pooled = (later.sum() + (waited < VISIT_GAP)) / (len(stayed_y) + 1)
        pending[n] = (later + _PRIOR * pooled) / (np.bincount(stayed_y, minlength=CLASSES) + _PRIOR)
        # Only where the log covers the whole 30 minutes after the wait.
        seen = (away > waited) & (left_at + waited + VISIT_GAP <= last_time)
        outcome = np.where(away[seen] <= waited + VISIT_GAP, back_with[seen], LEAVE)
        counts = np.bincount(outcome[outcome != NO_ACTION], minlength=CLASSES) + _PRIOR * staying_away
        returning[n] = counts / counts.sum()
    pending[:, LEAVE], returning[0] = 0, np.arange(CLASSES) == LEAVE

    # A visitor with no events has no item to view again.
    shares[MOVE], shares[VIEW] = shares[MOVE] + shares[VIEW], 0.5 / len(steps)
    return Waiting(predictor, pending, returning, np.log(shares))


@kernel
def _following(events: np.ndarray, positions: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The time to the visitor's next event, however long, and its class."""
    wait, action = np.full(len(positions), np.inf), np.full(len(positions), LEAVE)
    for n, i in enumerate(positions):
        if i + 1 < ends[n]:
            wait[n] = events[i + 1]["time"] - events[i]["time"]
            action[n] = action_of(events[i + 1], events[i]["item_id"])
    return wait, action

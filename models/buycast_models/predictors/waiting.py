import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.events.records import SECOND
from buycast_models.features.next_action.actions import LEAVE, VISIT_GAP
from buycast_models.features.next_action.columns import IDLE
from buycast_models.predictors.base import Predictor

# Waits in seconds, evenly spaced in log(1 + wait) from none to a month. The end of a visit is one of them.
_SPACING = float(np.log1p(VISIT_GAP / SECOND)) / 32
WAITS = np.expm1(_SPACING * np.arange(65)).round(3)


@stored("waiting")
class Waiting:
    """Updates a forecast made at the visitor's last event by the silence since, with Bayes' rule.

    Each action grows less likely as its usual delay passes. Its share goes to leaving, and those who left
    may be back within the 30 minutes that now lie ahead.
    """

    at_last_event: Predictor
    pending: np.ndarray  # for each of WAITS, the share of each action that comes later still
    returning: np.ndarray  # for each of WAITS, what those who left and are still away do next
    newcomer: np.ndarray  # the logits of a visitor with no events

    def margin(self, x: np.ndarray) -> np.ndarray:
        return _wait(self.at_last_event.margin(x), x, self.pending, self.returning, self.newcomer)


@kernel
def _wait(
    logits: np.ndarray, x: np.ndarray, pending: np.ndarray, returning: np.ndarray, newcomer: np.ndarray
) -> np.ndarray:
    for n in range(len(x)):
        row, idle = logits[n], x[n, IDLE]
        if np.isnan(idle):
            for step in range(len(row)):
                row[step] = newcomer[step]
        elif idle > 0:
            place = min(np.log1p(idle) / _SPACING, len(pending) - 1)
            low = min(int(place), len(pending) - 2)
            part, top = place - low, row.max()
            left = np.exp(row[LEAVE] - top)
            for step in range(len(row)):
                still = (1 - part) * pending[low, step] + part * pending[low + 1, step]
                back = (1 - part) * returning[low, step] + part * returning[low + 1, step]
                row[step] = np.log(max(np.exp(row[step] - top) * still + left * back, 1e-300))
    return logits

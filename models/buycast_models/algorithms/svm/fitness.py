"""How good held-out margins are, from 0 to 1."""

import numpy as np

from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.yes_no import roc_auc

# The measures under which both classes count the same, however rare one is.
BALANCED = ("g_mean", "recall", "roc_auc")
# A row near the boundary counts as partly right and partly wrong. Whole counts would tie most candidates on
# a small table, and the winner would be the one that was lucky with a row or two.
_SHARPNESS = 2.0


def fitness(name: str, margins: np.ndarray, held: Examples) -> float:
    if name == "roc_auc":
        return roc_auc(held.y, margins, held.weight) or 0.0
    negatives, positives = np.bincount(held.y, held.weight)
    false, true = np.bincount(held.y, held.weight * (0.5 + 0.5 * np.tanh(_SHARPNESS * margins)))
    match name:
        case "accuracy":
            return (true + negatives - false) / (negatives + positives)
        case "precision":
            return true / (true + false or 1)
        case "recall":
            return true / positives
        case "f1":
            return 2 * true / (true + false + positives)
    return np.sqrt(true / positives * max(1 - false / negatives, 0))

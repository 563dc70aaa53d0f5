"""How good held-out margins are, from 0 to 1."""

import numpy as np

from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import class_balance
from buycast_models.evaluation.yes_no import label_metrics, log_loss, roc_auc
from buycast_models.predictors.base import sigmoid

# The measures under which both classes count the same, however rare one is.
BALANCED = ("g_mean", "recall", "roc_auc")


def fitness(name: str, margins: np.ndarray, held: Examples) -> float:
    """The named measure, mixed with the margins' likelihood per row.

    By counts alone, most candidates tie on a small table and the winner is the one that was lucky with a row
    or two. The ROC area is finer, and needs only its ties broken.
    """
    weight = class_balance(held) if name in BALANCED else held.weight
    likelihood = float(np.exp(-log_loss(held.y, sigmoid(2 * margins), weight)))
    if name == "roc_auc":
        return 0.99 * (roc_auc(held.y, margins, held.weight) or 0) + 0.01 * likelihood
    return ((label_metrics(held.y, margins > 0, held.weight)[name] or 0) + likelihood) / 2

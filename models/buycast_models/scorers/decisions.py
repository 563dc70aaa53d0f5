"""From margins to the fields of an answer."""

from typing import Any

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.predictors.base import softmax

# An answer's fields by name, each an array or a list with an entry for each row.
Scores = dict[str, Any]


def as_list(column: Any) -> list[Any]:
    return column.tolist() if isinstance(column, np.ndarray) else column


@stored("yes_no")
class YesNo:
    threshold: float
    # The probabilities of the training population at evenly spaced ranks, which give the percentile.
    quantiles: np.ndarray

    @classmethod
    def among(cls, threshold: float, probabilities: np.ndarray) -> "YesNo":
        ranks = np.linspace(0, 1, 1001)
        return cls(threshold, np.quantile(probabilities, ranks, method="inverted_cdf"))

    def scores(self, margin: np.ndarray) -> Scores:
        probability, label, percentile = _answers(margin, self.threshold, self.quantiles)
        return {"probability": probability, "label": label, "percentile": percentile}

    def evidence(self, margin: np.ndarray, answered: np.ndarray) -> np.ndarray:
        """What reasons account for: the log-odds of yes."""
        return margin


@kernel
def _answers(margin: np.ndarray, threshold: float, quantiles: np.ndarray) -> tuple[np.ndarray, ...]:
    rows, ranks = len(margin), len(quantiles) - 1
    probability, label, percentile = np.empty(rows), np.empty(rows, np.bool_), np.empty(rows)
    for row in range(rows):
        probability[row] = chance = 1 / (1 + np.exp(-margin[row]))
        label[row] = chance >= threshold
        # Within rounding of a quantile is a tie, and ties take their lowest rank.
        low, high, below = 0, ranks, chance * (1 - 1e-9)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if quantiles[middle + 1] < below else (low, middle)
        percentile[row] = low / (ranks / 100)
    return probability, label, percentile


@stored("classes")
class Classes:
    names: list[str]
    # The label is the class whose logit plus bias is highest; a bias can favour rare classes.
    bias: np.ndarray

    def scores(self, margin: np.ndarray) -> Scores:
        return {
            "label": [self.names[index] for index in self.choose(margin).tolist()],
            "probabilities": [dict(zip(self.names, row, strict=True)) for row in softmax(margin).tolist()],
        }

    def choose(self, margin: np.ndarray) -> np.ndarray:
        return (margin + self.bias).argmax(axis=1)

    def evidence(self, margin: np.ndarray, answered: np.ndarray) -> np.ndarray:
        """What reasons account for: how far the class chosen from `answered` is above the mean logit."""
        return margin[np.arange(len(margin)), self.choose(answered)] - margin.mean(axis=1)

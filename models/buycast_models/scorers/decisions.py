"""From margins to the fields of an answer."""

from typing import Any

import numpy as np

from buycast_models.artifact import stored
from buycast_models.predictors.base import sigmoid, softmax

# An answer's fields by name, each an array or a list with an entry for each row.
Scores = dict[str, Any]


@stored("yes_no")
class YesNo:
    threshold: float
    # The probabilities of the training population at evenly spaced ranks, which give the percentile.
    quantiles: np.ndarray

    @classmethod
    def among(cls, threshold: float, probabilities: np.ndarray, weight: np.ndarray | None = None) -> "YesNo":
        ranks = np.linspace(0, 1, 1001)
        return cls(threshold, np.quantile(probabilities, ranks, weights=weight, method="inverted_cdf"))

    def scores(self, margin: np.ndarray) -> Scores:
        probability = sigmoid(margin)
        rank = self.quantiles[1:].searchsorted(probability)
        percentile = rank / ((len(self.quantiles) - 1) / 100)
        return {"probability": probability, "label": probability >= self.threshold, "percentile": percentile}

    def evidence(self, margin: np.ndarray, answered: np.ndarray) -> np.ndarray:
        """What reasons account for: the log-odds of yes."""
        return margin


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

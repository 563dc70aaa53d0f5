from typing import Protocol

import numpy as np


class Predictor(Protocol):
    def margin(self, x: np.ndarray) -> np.ndarray:
        """Log-odds of shape (rows,), or logits of shape (rows, classes), for a C-ordered float64 matrix.

        NaN in `x` is a gap. The result is finite, and a row's result does not depend on the other rows.
        """


def sigmoid(margin: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * margin)


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)

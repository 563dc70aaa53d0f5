"""From a table's numbers and category codes to the matrix that predictors take."""

from functools import cached_property

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel


@stored("table_encoding")
class Encoding:
    """The matrix has the numbers first, and then each category's columns."""

    # What a gap in each number becomes: NaN if training saw gaps there, and otherwise the median.
    fill: np.ndarray
    # For each category, a row of values for each code.
    tables: list[np.ndarray]

    def matrix(self, numbers: np.ndarray, codes: np.ndarray) -> np.ndarray:
        return _matrix(numbers, codes, self.fill, *self._packed)

    @cached_property
    def _packed(self) -> tuple[np.ndarray, np.ndarray]:
        values = np.concatenate([np.empty(0), *(table.ravel() for table in self.tables)])
        starts = np.cumsum([0, *(table.size for table in self.tables)])[:-1]
        return values, np.array([starts, [table.shape[1] for table in self.tables]], np.int64)


@kernel
def _matrix(
    numbers: np.ndarray, codes: np.ndarray, fill: np.ndarray, values: np.ndarray, layout: np.ndarray
) -> np.ndarray:
    width = len(fill)
    for category in range(codes.shape[1]):
        width += layout[1, category]
    x = np.empty((len(numbers), width))
    for row in range(len(x)):
        for column in range(len(fill)):
            x[row, column] = fill[column] if np.isnan(numbers[row, column]) else numbers[row, column]
        column = len(fill)
        for category in range(codes.shape[1]):
            first = layout[0, category] + codes[row, category] * layout[1, category]
            for place in range(first, first + layout[1, category]):
                x[row, column] = values[place]
                column += 1
    return x

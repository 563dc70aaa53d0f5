import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel


@stored("curves")
class Curves:
    """A sum of one piecewise-linear curve for each column. A curve is flat beyond its outer knots."""

    # Both are (columns, knots). A column with fewer knots repeats its last.
    knots: np.ndarray
    heights: np.ndarray
    gaps: np.ndarray  # each column's height at a gap
    intercept: float

    def margin(self, x: np.ndarray) -> np.ndarray:
        return _margin(x, self.knots, self.heights, self.gaps, self.intercept)


@kernel
def _margin(
    x: np.ndarray, knots: np.ndarray, heights: np.ndarray, gaps: np.ndarray, intercept: float
) -> np.ndarray:
    out = np.empty(len(x))
    last = knots.shape[1] - 1
    for row in range(len(x)):
        total = intercept
        for j in range(x.shape[1]):
            if np.isnan(x[row, j]):
                total += gaps[j]
                continue
            value = min(max(x[row, j], knots[j, 0]), knots[j, last])
            left = 0
            for knot in range(1, last):
                left += knots[j, knot] < value
            share = (value - knots[j, left]) / max(knots[j, left + 1] - knots[j, left], 1e-300)
            total += heights[j, left] + share * (heights[j, left + 1] - heights[j, left])
        out[row] = total
    return out

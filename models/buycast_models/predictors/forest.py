import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.predictors.trees import Trees


@stored("forest")
class Forest:
    """Trees that add up to a probability, which is kept `floor` away from 0 and 1."""

    trees: Trees
    floor: float
    intercept: float = 0.0

    def margin(self, x: np.ndarray) -> np.ndarray:
        return log_odds(self.trees.margin(x), self.floor, self.intercept)


@kernel
def log_odds(chances: np.ndarray, floor: float, intercept: float) -> np.ndarray:
    out = np.empty(len(chances))
    for row in range(len(chances)):
        chance = min(max(chances[row], floor), 1 - floor)
        out[row] = np.log(chance / (1 - chance)) + intercept
    return out

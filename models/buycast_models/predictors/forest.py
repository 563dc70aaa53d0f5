import numpy as np

from buycast_models.artifact import stored
from buycast_models.predictors.trees import Trees


@stored("forest")
class Forest:
    """Trees that add up to a probability, which is kept `floor` away from 0 and 1."""

    trees: Trees
    floor: float

    def margin(self, x: np.ndarray) -> np.ndarray:
        chance = np.clip(self.trees.margin(x), self.floor, 1 - self.floor)
        return np.log(chance / (1 - chance))

import numpy as np

from buycast_models.artifact import stored
from buycast_models.predictors.base import Predictor


@stored("columns")
class Columns:
    """A predictor that was fitted on some of the columns."""

    columns: np.ndarray
    inner: Predictor

    def margin(self, x: np.ndarray) -> np.ndarray:
        return self.inner.margin(x.take(self.columns, axis=1))

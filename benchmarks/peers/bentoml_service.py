import bentoml
import lightgbm
import numpy as np


@bentoml.service(workers=1, metrics={"enabled": False}, logging={"access": {"enabled": False}})
class Model:
    def __init__(self) -> None:
        self.booster = lightgbm.Booster(model_file="model.bst")

    @bentoml.api
    async def predict(self, rows: list[list[float]]) -> list[float]:
        return self.booster.predict(np.array(rows)).tolist()

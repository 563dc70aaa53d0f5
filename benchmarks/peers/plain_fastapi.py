"""The route that most people would write: a DataFrame into LightGBM."""

import lightgbm
import pandas as pd
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()
booster = lightgbm.Booster(model_file="model.bst")


class Rows(BaseModel):
    rows: list[list[float]]


@app.post("/predict")
async def predict(body: Rows) -> list[float]:
    return booster.predict(pd.DataFrame(body.rows)).tolist()

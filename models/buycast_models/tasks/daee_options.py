"""The options of `daee`, the deep adaptive evolutionary ensemble."""

from typing import Literal

from pydantic import Field

from buycast_models.tasks.base import Algorithm, Options

Learner = Literal["random_forest", "extra_trees", "xgboost", "lightgbm", "catboost", "adaboost", "gbdt"]


class CascadeOptions(Options):
    learners: list[Learner] | None = Field(None, min_length=1, max_length=7)
    evolve: bool = True
    feature_weighting: bool = True
    meta_classifier: Literal["logistic", "mean"] | Learner = "logistic"
    population: int = Field(20, ge=4, le=200)
    iterations: int = Field(20, ge=1, le=500)
    folds: int = Field(3, ge=2, le=10)
    trees: int = Field(60, ge=1, le=1000)
    max_layers: int = Field(10, ge=1, le=20)
    patience: int = Field(3, ge=1, le=20)


DAEE = Algorithm("buycast_models.algorithms.daee:EvolutionaryCascade", CascadeOptions)

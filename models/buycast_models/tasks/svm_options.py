"""The kernel methods' options and their limits."""

from typing import Literal

from pydantic import Field

from buycast_models.optimizers import OptimizerName
from buycast_models.tasks.base import Algorithm, Options

KernelName = Literal["rbf", "poly", "sigmoid"]
FitnessName = Literal["g_mean", "accuracy", "precision", "recall", "f1", "roc_auc"]


class TuningOptions(Options):
    optimizer: OptimizerName = "grey_wolf"
    population: int = Field(20, ge=4, le=100)
    iterations: int = Field(10, ge=1, le=100)
    folds: int = Field(5, ge=2, le=10)
    fitness: FitnessName = "g_mean"
    kernel: KernelName = "rbf"
    scaling: Literal["robust", "min_max"] = "robust"


class CostSensitiveOptions(TuningOptions):
    screening: bool | Literal["auto"] = "auto"


class BaggingOptions(CostSensitiveOptions):
    machines: int = Field(10, ge=2, le=50)


class SmoothOptions(TuningOptions):
    optimizer: OptimizerName = "improved_sparrow"
    fitness: FitnessName = "roc_auc"
    relief: bool = True
    kernel_pca: bool = True
    smote: bool = True


CS_SVM = Algorithm("buycast_models.algorithms.cs_svm:CostSensitiveSVC", CostSensitiveOptions)
CS_SVM_BAGGING = Algorithm("buycast_models.algorithms.cs_svm_bagging:BaggedCostSensitiveSVC", BaggingOptions)
ISSA_SSVM = Algorithm("buycast_models.algorithms.issa_ssvm:SparrowSmoothSVC", SmoothOptions)

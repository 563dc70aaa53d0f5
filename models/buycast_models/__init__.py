"""The science behind buycast: no web and no database, so it works in a notebook."""

from importlib import import_module
from typing import Any

# Imported on first use, because a process that only scores must not load the training libraries.
_ESTIMATORS = {
    "BaggedCostSensitiveSVC": "cs_svm_bagging",
    "CostSensitiveSVC": "cs_svm",
    "EvolutionaryCascade": "daee",
    "SparrowSmoothSVC": "issa_ssvm",
}
__all__ = list(_ESTIMATORS)


def __getattr__(name: str) -> Any:
    if name not in _ESTIMATORS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.algorithms.{_ESTIMATORS[name]}"), name)

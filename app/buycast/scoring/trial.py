"""A score that needs no stored data, to prove a model and to warm it up."""

import time
from typing import Any

import numpy as np

from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.records import EVENT
from buycast_models.scorers.base import Model, RowModel


def describe_inputs(model: Model) -> dict[str, Any]:
    if isinstance(model, RowModel):
        return {"inputs": model.inputs, "example": model.example()}
    names = ["customer_id", *([model.per] if model.per else [])]
    return {"inputs": dict.fromkeys(names, "text"), "example": dict.fromkeys(names, "1")}


def try_model(model: Model) -> float:
    """Run each way of scoring once, and return the seconds that one plain row then takes."""
    one: Any
    if isinstance(model, RowModel):
        one = [model.example()]
    else:
        zero = np.zeros(1, np.int64)
        histories = Histories.group(zero, np.ones(1, EVENT))
        one = Subjects(histories, zero, zero + 1, zero + 1 if model.per else None)
        model.suggest(Subjects(histories, zero, zero + 1), 1)
    model.score(one, reasons=1)  # which also takes the kernels for many rows
    return min(_seconds(model, one) for _ in range(3))


def _seconds(model: Model, one: Any) -> float:
    start = time.thread_time()
    model.score(one)
    return time.thread_time() - start

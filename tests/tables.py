"""A small simulated table with every kind of column, and a short way to train on it."""

from functools import cache

import numpy as np
import polars as pl

from buycast_models.tasks import task_named
from buycast_models.tasks.base import TableSummary
from buycast_models.tasks.spec import Spec
from buycast_models.training.tables.trainer import train


def visits(rows, seed=0):
    random = np.random.default_rng(seed)
    pages, member = random.poisson(4, rows), random.random(rows) < 0.4
    merchant, discount = random.integers(20, size=rows), random.exponential(10, rows).round(2)
    margin = -4.5 + 0.45 * pages + member + 1.5 * (merchant % 4 == 0)
    return pl.DataFrame(
        {
            "customer_id": [f"shopper-{number:05}" for number in random.permutation(rows)],
            "Pages": pages,
            "discount": pl.Series(np.where(random.random(rows) < 0.2, np.nan, discount)).fill_nan(None),
            "member": member,
            "merchant_id": merchant,
            "device": random.choice(["Phone", "Tablet", "Laptop"], rows),
            "bought": random.random(rows) < 1 / (1 + np.exp(-margin)),
        }
    )


def spec_for(frame, task="purchase_intent", **job):
    spec = Spec(task=task, **{"target": "bought"} | job)
    return task_named(task).prepare(spec, TableSummary(frame.height, frame.columns))


def train_on(frame, **job):
    return train(spec_for(frame, **job), frame.cast(pl.String))


@cache
def trained_on_visits():
    return train_on(visits(3500))

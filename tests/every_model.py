"""Small simulated datasets, and a training request for every task and named algorithm.

`cnn_ensemble` is missing, because its versions hold pretrained weights.
"""

import os
from functools import cache
from importlib import import_module
from unittest.mock import patch

import polars as pl
from threadpoolctl import threadpool_limits

from buycast_models import simulation
from buycast_models.events.log import EventLog
from buycast_models.tasks import task_named
from buycast_models.tasks.base import TableSummary
from buycast_models.tasks.spec import Spec, no_progress

_SWARM = {"population": 4, "iterations": 2, "folds": 2}
_CASCADE = {"trees": 3, "folds": 2, "max_layers": 2, "evolve": False}
_ON_SHOP = {"dataset": "shop", "horizon_days": 45}
_POWER = {"task": "purchasing_power", "dataset": "audiences", "target": "purchasing_power"}
REQUESTS = {
    "repeat": {"task": "repeat_purchase", **_ON_SHOP},
    "repeat.issa_ssvm": {"task": "repeat_purchase", **_ON_SHOP, "algorithm": "issa_ssvm", "options": _SWARM},
    "repeat.pairs": {"task": "repeat_purchase", **_ON_SHOP, "per": "category"},
    "intent": {"task": "purchase_intent", **_ON_SHOP},
    "intent.daee": {"task": "purchase_intent", **_ON_SHOP, "algorithm": "daee", "options": _CASCADE},
    "spend": {"task": "purchasing_power", **_ON_SHOP},
    "power": _POWER,
    "power.cs_svm": _POWER | {"algorithm": "cs_svm", "options": _SWARM},
    "power.bagging": _POWER | {"algorithm": "cs_svm_bagging", "options": _SWARM | {"machines": 2}},
    "next": {"task": "next_action", "dataset": "shop"},
    "next.ant_colony": {"task": "next_action", "dataset": "shop", "algorithm": "ant_colony"},
    "social": {"task": "social_behavior", "dataset": "posts", "target": "behavior", "text_column": "text"},
}


@cache
def datasets():
    """Each has a `customer_id`, and the ids are the same in all."""
    audiences = simulation.audience_tgi(150).rename({"audience_id": "customer_id"})
    return {
        "shop": simulation.shop_events(80, days=270),
        "audiences": audiences.with_columns(pl.col("customer_id").str.replace("A", "C")),
        "posts": simulation.social_posts(120),
    }


def train(name):
    """In this process, with events in three partitions."""
    request = dict(REQUESTS[name])
    frame, task = datasets()[dataset := request.pop("dataset")], task_named(request["task"])
    if dataset == "shop":
        data = EventLog.from_frame(frame, partitions=3)
        kind, summary = "events", data.summary
    else:
        kind, data, summary = "table", frame.cast(pl.String), TableSummary(frame.height, frame.columns)
    trainer = import_module(task.route(kind).trainer)
    with threadpool_limits(1), patch.dict(os.environ, BUYCAST_TEXT_ENCODER="off"):
        return trainer.train(task.prepare(Spec(**request), summary), data, no_progress)


trained = cache(train)

"""Small logs of events, written by hand or simulated, and models trained on them."""

from datetime import datetime, timedelta
from functools import cache

import numpy as np
import polars as pl

from buycast_models.events.histories import Subjects
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.ids import code_of
from buycast_models.simulation import shop_events
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Spec
from buycast_models.training.windows import trainer

# Midnight at the end of the simulated shop's history. Hand-written events count their days from it.
ORIGIN = datetime(2025, 6, 30)


def moment(days):
    return (ORIGIN - datetime(1970, 1, 1)) // timedelta(microseconds=1) + round(days * DAY)


def event(customer, day, kind="purchase", **fields):
    return {"customer_id": customer, "timestamp": ORIGIN + timedelta(days=day), "event": kind, **fields}


def log_of(events):
    return EventLog.from_frame(pl.DataFrame(events, infer_schema_length=None))


def subjects_of(log, customers, day=0, counterparts=None):
    histories = log.partitions[0]()
    who = histories.customers.searchsorted([code_of(customer) for customer in customers])
    codes = counterparts and np.array([code_of(name) for name in counterparts])
    return Subjects(histories, who, np.full(len(who), moment(day)), codes)


@cache
def shop(customers=500):
    return shop_events(customers).with_columns(pl.col("timestamp").dt.replace_time_zone(None))


def until(frame, day):
    return frame.filter(pl.col("timestamp") <= ORIGIN + timedelta(days=day))


def prepared(log, task, **job):
    return task_named(task).prepare(Spec(task=task, **job), log.summary)


def train(frame, task, partitions=1, **job):
    log = EventLog.from_frame(frame, partitions)
    return trainer.train(prepared(log, task, **job), log)


@cache
def shop_model(task, **job):
    """Trained on the simulated shop without its last 60 days."""
    return train(until(shop(), -60), task, **job)

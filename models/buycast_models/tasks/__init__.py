"""The tasks by name. A new one is a file that defines `TASK`, and a line here."""

from importlib import import_module

from buycast_models.errors import DataError
from buycast_models.tasks.base import Task

TASK_NAMES = (
    "repeat_purchase",
    "purchase_intent",
    "purchasing_power",
    "next_action",
    "social_behavior",
)


def task_named(name: str) -> Task:
    if name not in TASK_NAMES:
        raise DataError(f"task {name!r} is unknown; use {', '.join(TASK_NAMES)}")
    return import_module(f"{__name__}.{name}").TASK

"""A new task or algorithm needs its own file and its name, and no change to a trainer."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from buycast_models import tasks
from buycast_models.algorithms.base import YesNoClassifier
from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.tasks.base import Algorithm
from tests.event_logs import shop, train
from tests.tables import train_on, visits


class Plain(YesNoClassifier):
    def _fit(self, examples, options, seed):
        return fit_logistic(examples)[0], {"fitted_by": "plain"}


@pytest.fixture
def register(monkeypatch):
    def register(like):
        algorithms = {"plain": Algorithm(f"{__name__}:Plain")}
        task = replace(tasks.task_named(like), name="new", algorithms=algorithms)
        monkeypatch.setitem(sys.modules, "buycast_models.tasks.new", SimpleNamespace(TASK=task))
        monkeypatch.setattr(tasks, "TASK_NAMES", (*tasks.TASK_NAMES, "new"))

    return register


def test_on_events_a_task_is_what_its_file_says_whatever_its_name(register):
    register(like="repeat_purchase")
    trained = train(shop(160), "new", algorithm="plain")
    assert trained.details["fitted_by"] == "plain"
    assert trained.model.buyers_only
    assert trained.baseline == train(shop(160), "repeat_purchase").baseline


def test_on_a_table_a_task_is_what_its_file_says_whatever_its_name(register):
    register(like="purchasing_power")
    details = train_on(visits(300), task="new", algorithm="plain").details
    assert details["fitted_by"] == "plain"
    assert [row["category"] for row in details["tgi_profile"]] == ["Pages", "discount"]

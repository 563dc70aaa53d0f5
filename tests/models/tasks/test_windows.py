import pytest

from buycast_models.errors import DataError
from buycast_models.events.summary import EventSummary
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Spec
from tests.event_logs import event, log_of, prepared

ORDERS = [event(f"c{day % 7}", -day, amount=5.0) for day in range(40)]


@pytest.mark.parametrize(
    ("task", "defaults"),
    [("repeat_purchase", (90, None)), ("purchase_intent", (7, None)), ("purchasing_power", (90, 0.2))],
)
def test_defaults(task, defaults):
    spec = prepared(log_of(ORDERS), task)
    assert (spec.horizon_days, spec.top_share) == defaults


@pytest.mark.parametrize(
    ("events", "task", "job", "message"),
    [
        ([event("c", -day, "view") for day in range(50)], "purchase_intent", {}, "0 purchases among 50.*30"),
        (ORDERS[:3] * 20, "repeat_purchase", {}, "span 2 days.*needs 4"),
        (ORDERS, "repeat_purchase", {"per": "brand"}, "0 events have one and 30"),
        (ORDERS, "purchase_intent", {"horizon_days": 0.5}, "dates and no times"),
        (ORDERS, "purchase_intent", {"top_share": 0.1}, "no top_share"),
        (ORDERS, "repeat_purchase", {"target": "label"}, "target applies to a table"),
        (ORDERS, "purchasing_power", {"per": "brand"}, "not pairs"),
        ([event("c", -day) for day in range(40)], "purchasing_power", {}, "0 events have an amount"),
    ],
)
def test_hopeless_jobs_are_refused_at_submission(events, task, job, message):
    with pytest.raises(DataError, match=message):
        prepared(log_of(events), task, **job)


def test_an_empty_dataset_is_refused():
    with pytest.raises(DataError, match="0 purchases"):
        task_named("repeat_purchase").prepare(Spec(task="repeat_purchase"), EventSummary())

import polars as pl
import pytest

from buycast_models.errors import DataError
from buycast_models.events.log import EventLog
from buycast_models.events.summary import EventSummary
from buycast_models.tasks.next_action import TASK
from buycast_models.tasks.spec import Spec
from tests.clickstreams import clicks, funnel

EVENTS = funnel(30)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (
            EVENTS.with_columns(pl.col("timestamp").dt.truncate("1d")),
            "dates but no times.*needs a clickstream",
        ),
        (EVENTS.drop("item_id"), "no item ids.*needs a clickstream"),
        (EVENTS.head(40), "found 40 events and need at least 100"),
        (clicks([("v", n, "view", "a") for n in range(601)]), "span 10 minutes"),
    ],
)
def test_an_unfit_log_is_refused_at_once(frame, message):
    with pytest.raises(DataError, match=message):
        TASK.prepare(Spec(task="next_action"), EventLog.from_frame(frame).summary)


def test_an_empty_dataset_is_refused():
    with pytest.raises(DataError, match="found 0 events"):
        TASK.prepare(Spec(task="next_action"), EventSummary())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"horizon_days": 7}, "horizon_days does not apply"),
        ({"per": "brand"}, "per does not apply"),
        ({"options": {"rho": 0.1}}, "options of auto are: none"),
        ({"algorithm": "ant_colony", "options": {"rho": 1.5}}, "options.rho"),
        ({"algorithm": "ant_colony", "options": {"recogniser": "bees"}}, "pheromone_network"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(DataError, match=message):
        TASK.prepare(Spec(task="next_action", **settings), EventLog.from_frame(EVENTS).summary)

import numpy as np
import pytest

from buycast_models.errors import DataError
from buycast_models.events.log import EventLog
from buycast_models.features.tgi import Preferences, audience_tgi
from tests.event_logs import event, log_of, moment, shop, subjects_of


def views(customer, field="category", **counts):
    return [event(customer, -1, "view", **{field: name}) for name, n in counts.items() for _ in range(n)]


@pytest.mark.parametrize("field", ["category", "brand"])
def test_a_thin_history_is_drawn_towards_100(field):
    log = log_of(views("fan", field, toys=99) + views("once", field, toys=1) + views("rest", field, food=300))
    preferences = Preferences.of(log, moment(0), most=5)
    assert list(log.names(preferences.codes.tolist()).values()) == ["food", "toys"]
    assert preferences.shares.tolist() == [0.75, 0.25]
    toys = preferences.tgi(subjects_of(log, ["fan", "once"]))[:, 1]
    assert toys == pytest.approx([100 * (99 + 2.5) / 109 / 0.25, 100 * (1 + 2.5) / 11 / 0.25])


def test_no_history_is_100_and_later_events_do_not_count():
    log = log_of(views("a", toys=5) + views("b", food=5))
    assert (Preferences.of(log, moment(0), 5).tgi(subjects_of(log, ["a"], day=-2)) == 100).all()


def test_partitions_do_not_matter():
    one, many = (Preferences.of(EventLog.from_frame(shop(), n), moment(0), 10) for n in (1, 7))
    assert (one.codes.tolist(), one.shares.tolist()) == (many.codes.tolist(), many.shares.tolist())


def test_events_without_a_category_are_refused():
    with pytest.raises(DataError, match="category or a brand"):
        Preferences.of(log_of([event("a", 0)]), moment(0), 5)


def test_an_empty_audience_or_category_is_100():
    assert audience_tgi(np.array([[3, 1, 0], [1, 3, 0], [0, 0, 0]])).tolist() == [
        [150, 50, 100],
        [50, 150, 100],
        [100, 100, 100],
    ]


@pytest.mark.parametrize("count", [-1, np.nan, np.inf])
def test_bad_counts_are_refused(count):
    with pytest.raises(DataError, match="1 counts"):
        audience_tgi(np.array([[1, count]]))

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast_models.events.records import DAY, KIND_NAMES
from buycast_models.features.windows.columns import choose_features
from buycast_models.features.windows.vector import COLUMNS, WindowFeatures
from buycast_models.training.windows.populations import NOBODY
from tests.event_logs import event, log_of, subjects_of

BRANDS = ["a", "b", "c"]
events = st.builds(
    event,
    st.just("c"),
    st.floats(-400, 50),
    st.sampled_from([*KIND_NAMES, "search"]),
    brand=st.sampled_from([*BRANDS, ""]),
    amount=st.sampled_from([float("nan"), 0.0, -5.0, 19.99, 1e308]),
)


def values(history, day=0, brand=None):
    features = WindowFeatures("brand", 30, 120, DAY, list(COLUMNS), np.ones(len(COLUMNS)), NOBODY)
    x = features.matrix(subjects_of(log_of(history), ["c"], day, [brand or "none"]))
    return dict(zip(COLUMNS, features.plain(x[0]), strict=True))


def chosen(history, horizon_days=30, per=None):
    return choose_features(log_of(history).summary, per, horizon_days, 20.0, NOBODY)


def test_values_are_those_of_the_history():
    found = values(
        [
            event("c", -30, amount=10.0, brand="a"),
            event("c", -12, amount=50.0, brand="b"),
            event("c", -10, "refund", amount=20.0, brand="b"),
            event("c", -3, "cart", brand="a"),
        ],
        brand="a",
    )
    expected = {
        "customer.purchase_days.total": 2,
        "customer.purchase_days.first": 30,
        "customer.purchase_days.last": 12,
        "customer.purchase_days.medium": np.exp(-30 / 30) + np.exp(-12 / 30),
        "customer.spend.total": 40,
        "customer.value.largest": 50,
        "customer.refunded.share": 1 / 3,
        "customer.orders.mean_gap": 18,
        "customer.new_items.total": 2,
        "pair.purchase_days.total": 1,
        "pair.spend.total": 10,
        "pair.open_carts.total": 1,
        "pair.event_days.last": 3,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    "parts",
    [
        [event("c", -9.9, amount=20.0, order_id="1"), event("c", -9.2, amount=100.0, order_id="2")],
        [event("c", -9.5, amount=10.0, order_id="1")] * 12,
    ],
)
def test_orders_of_a_day_and_lines_of_an_order_are_one_occasion(parts):
    whole = [event("c", -9.5, amount=120.0, order_id="1")]
    features = chosen(whole)
    x, expected = (features.matrix(subjects_of(log_of(history), ["c"])) for history in (parts, whole))
    np.testing.assert_allclose(x, expected)


def test_an_order_that_spans_midnight_is_one_occasion():
    lines = [event("c", -5.001, order_id="1"), event("c", -4.999, order_id="1")]
    assert values(lines)["customer.purchase_days.total"] == pytest.approx(1)


def test_an_event_at_the_moment_counts_and_a_later_one_does_not():
    history = [event("c", 0), event("c", 1e-9, "view")]
    assert values(history)["customer.purchase_days.total"] == pytest.approx(1)
    assert values(history)["customer.views.total"] == 0


def test_a_refund_is_no_purchase_and_a_price_seen_is_no_spend():
    found = values([event("c", -5, "refund", amount=30.0), event("c", -4, "view", amount=99.0)])
    assert (found["customer.purchase_days.total"], found["customer.spend.total"]) == pytest.approx((0, -30))


def test_a_purchase_closes_the_cart():
    found = values([event("c", -5, "cart"), event("c", -4), event("c", -3, "view")])
    assert (found["customer.open_carts.total"], found["customer.open_views.total"]) == pytest.approx((0, 1))


def test_families_that_the_dataset_lacks_are_left_out():
    columns = " ".join(chosen([event("c", 0)]).columns)
    assert not any(family in columns for family in ("spend", "cart", "items", "refund", "pair", "clock"))


def test_short_horizons_see_the_minutes():
    history = [event("c", -0.4001, "cart")]
    features = chosen(history, horizon_days=0.25)
    x = features.plain(features.matrix(subjects_of(log_of(history), ["c"], -0.3)))
    assert x[0, features.columns.index("customer.cart_days.last")] == pytest.approx(0.1, abs=1e-3)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(events, min_size=1, max_size=25), st.sampled_from([0.04, 7, 3650]))
def test_later_events_and_other_rows_change_nothing(history, horizon_days):
    history = [event("c", -500, "view", brand="a", amount=1.0), *history]
    features = chosen(history, horizon_days, "brand")
    together = subjects_of(log_of(history), ["c"] * 3, counterparts=BRANDS)
    together.counterpart.sort()
    x = features.matrix(together)
    assert not np.isinf(x).any()
    past = log_of([each for each in history if each["timestamp"] <= event("c", 0)["timestamp"]])
    together.histories = past.partitions[0]()
    np.testing.assert_array_equal(x, np.vstack([features.matrix(together.take([row])) for row in range(3)]))

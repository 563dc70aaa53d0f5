import polars as pl
import pytest

from buycast_models.events.records import KIND_NAMES
from buycast_models.simulation import audience_tgi, shop_events, social_posts
from buycast_models.simulation.shop import END


@pytest.mark.parametrize("simulate", [shop_events, audience_tgi, social_posts])
def test_the_seed_decides_the_rows(simulate):
    assert simulate(50, seed=1).equals(simulate(50, seed=1))
    assert not simulate(50, seed=1).equals(simulate(50, seed=2))


def test_a_shop_has_every_kind_of_event_inside_its_days():
    events = shop_events(300, days=100)
    assert set(events["event"]) == set(KIND_NAMES)
    assert events["timestamp"].max() <= END
    assert (END - events["timestamp"].min()).days < 100


def test_slices_share_a_catalogue_and_no_ids():
    first, second = shop_events(100), shop_events(100, first_customer=100)
    for field in ("customer_id", "order_id", "session_id"):
        assert set(first[field].drop_nulls()).isdisjoint(second[field].drop_nulls())
    assert pl.concat([first, second]).select("item_id", "price").unique()["item_id"].is_unique().all()

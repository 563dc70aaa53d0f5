import numpy as np
import polars as pl

from buycast_models.events.frames import encode_frame
from buycast_models.events.records import KIND_NAMES, REFUND
from buycast_models.ids import code_of
from buycast_models.simulation import shop_events


def test_every_row_gets_its_codes_and_its_amount():
    frame = shop_events(200)
    batch = encode_frame(frame)
    events = batch.events
    assert [batch.customer_ids[code] for code in batch.customers] == frame["customer_id"].to_list()
    assert [batch.names[code] for code in events["brand"]] == frame["brand"].to_list()
    assert [KIND_NAMES[kind] for kind in events["kind"]] == frame["event"].to_list()
    assert events["order_id"].tolist() == [code_of(text) for text in frame["order_id"].fill_null("")]
    value = (frame["price"] * frame["quantity"].fill_null(1)).to_numpy()
    np.testing.assert_array_equal(events["amount"], np.where(events["kind"] == REFUND, -value, value))


def test_a_frame_without_rows_or_optional_fields_is_encoded():
    frame = shop_events(3).select("customer_id", "timestamp", item_id=pl.lit(None))
    assert len(encode_frame(frame.clear()).events) == 0
    events = encode_frame(frame).events
    assert not events["item_id"].any()
    assert np.isnan(events["amount"]).all()

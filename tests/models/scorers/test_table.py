import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast_models import artifact
from buycast_models.errors import DataError
from tests.tables import trained_on_visits, visits

ROW = {"Pages": 9, "discount": 2.5, "member": True, "merchant_id": 4, "device": "Phone"}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=2,
)


@pytest.fixture(scope="module")
def model():
    data, assets = artifact.dump(trained_on_visits().model)
    return artifact.load(data, assets.get)


def chance(model, row):
    return model.score([row])["probability"][0]


def test_inputs_and_example(model):
    assert list(model.inputs.items()) == list(
        zip(ROW, ["number", "number", "boolean", "text", "text"], strict=True)
    )
    assert chance(model, model.example()) < 0.2 < chance(model, ROW)


@pytest.mark.parametrize(
    "row",
    [
        dict(reversed(ROW.items())),
        {name.upper(): value for name, value in ROW.items()},
        ROW | {"bought": True, "notes": {"a": math.nan}},
        ROW | {"Pages": 9.0, "merchant_id": 4.0, "member": 1},
        ROW | {"Pages": "9", "merchant_id": "4.0", "member": "TRUE", "device": " phone"},
    ],
)
def test_equal_rows_get_equal_scores(model, row):
    assert chance(model, row) == chance(model, ROW)


def test_text_cells_and_batches_score_as_single_rows_do(model):
    frame = visits(300, seed=3)
    alone = [chance(trained_on_visits().model, row) for row in frame.to_dicts()]
    assert model.score(frame.to_dicts())["probability"].tolist() == alone
    assert model.score(frame.cast(pl.String).to_dicts())["probability"].tolist() == alone
    assert len(model.score([])["probability"]) == 0


def test_gaps_and_new_categories(model):
    assert chance(model, ROW | {"Pages": None}) == chance(model, ROW | {"Pages": 4})
    assert chance(model, ROW | {"member": None}) == chance(model, ROW | {"member": False})
    assert np.isnan(model.matrix([ROW | {"discount": None}])[0, 1])
    weak, new, strong = (chance(model, ROW | {"merchant_id": merchant}) for merchant in (5, 999, 4))
    assert weak < new < strong
    assert chance(model, ROW | {"merchant_id": None}) == new


def test_a_missing_field_is_named(model):
    with pytest.raises(DataError, match=r"rows\[1\] has no Pages, device; send every field"):
        model.score([ROW, {"discount": 1, "MEMBER": True, "merchant_id": 4}])


@pytest.mark.parametrize(
    ("field", "value"),
    [("Pages", v) for v in (math.nan, math.inf, "NaN", "1e999", 10**400, "many", True, [1], {"a": 1})]
    + [("device", v) for v in (math.nan, -math.inf, "NaN", ["Phone"], {})]
    + [("member", v) for v in ("perhaps", 2)],
    ids=lambda value: repr(value)[:12],
)
@pytest.mark.parametrize("first", [ROW, ROW | {"discount": None}], ids=["clean", "with a gap"])
def test_a_bad_value_is_named(model, first, field, value):
    with pytest.raises(DataError, match=rf"rows\[1\]\.{field} is .*; send"):
        model.score([first, ROW | {field: value}])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from([*ROW, "customer_id"]), JSON)
def test_any_json_value_is_scored_or_refused(model, field, value):
    try:
        outcome = model.score([ROW | {field: value}], reasons=2)["probability"][0]
    except DataError as refusal:
        outcome = str(refusal)
    assert outcome.startswith(f"rows[0].{field}") if isinstance(outcome, str) else 0 <= outcome <= 1


def test_ids_are_optional_and_come_back_first(model):
    scores = model.score([ROW | {"customer_id": 42.0}, ROW, ROW | {"Customer_ID": "007"}])
    assert next(iter(scores.items())) == ("customer_id", ["42", None, "007"])
    assert list(model.score([ROW])) == ["probability", "label", "percentile"]


def test_reasons_say_the_value_and_add_up(model):
    scores = model.score([ROW, model.example()], reasons=5)
    reasons = scores["reasons"][0]
    assert (reasons[0]["text"], reasons[0]["direction"]) == ("Pages is 9, typical 4", "up")
    assert "member is true" in [reason["text"] for reason in reasons]
    margin = np.log(scores["probability"] / (1 - scores["probability"]))
    assert sum(reason["effect"] for reason in reasons) == pytest.approx(margin[0] - margin[1])
    assert scores["reasons"][1] == []


def test_drift_points_at_the_column_that_moved(model):
    frame = visits(2000, seed=4)
    calm = model.drift(frame.to_dicts())
    moved = model.drift(frame.with_columns(pl.col("Pages") + 3).to_dicts())
    assert max(calm["scores"], *calm["features"].values()) < 0.05
    assert [name for name, index in moved["features"].items() if index > 0.25] == ["Pages"]
    assert moved["scores"] > 0.25

import numpy as np
import polars as pl
import pytest

from buycast_models.errors import DataError
from buycast_models.training.tables.columns import read_columns

RANDOM = np.random.default_rng(0)
REPEATING = RANDOM.integers(40, size=200)


def read(name, values):
    return read_columns(pl.DataFrame({name: [None if v is None else str(v) for v in values]}), [])


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("games", RANDOM.random(200), "number"),
        ("income", RANDOM.choice(10**6, 200, replace=False), "number"),
        ("amount_paid", REPEATING, "number"),
        ("customer_age", REPEATING, "number"),
        ("orders_by_phone", REPEATING, "number"),
        ("subscribed", REPEATING % 2, "number"),
        ("email", ["yes", "No", None] * 50, "boolean"),
        ("weekend", ["TRUE", "false", "1"] * 50, "boolean"),
        ("merchant_id", REPEATING, "text"),
        ("area", ["01067", "80331", "20095"] * 50, "text"),
        ("children", ["0", "1", "2", "3+"] * 50, "text"),
    ],
)
def test_kinds_of_feature(name, values, kind):
    assert [field.kind for field in read(name, values).fields] == [kind]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("CustomerID", REPEATING),
        ("user_code", REPEATING),
        ("referring_user_id", REPEATING),
        ("who", [f"c{n}@example.com" for n in REPEATING]),
        ("Billing Phone", REPEATING + 4_915_100_000),
        ("n", RANDOM.choice(400, 200, replace=False)),
        ("invoice_no", RANDOM.choice(10**6, 200, replace=False)),
        ("audience", [f"A{n}" for n in range(200)]),
    ],
)
def test_identifiers_are_no_features(name, values):
    columns = read(name, values)
    assert (columns.identifiers, columns.fields) == ([name], [])


def test_free_text_is_neither_a_feature_nor_an_id():
    columns = read("comment", [f"{'word ' * 20}{n}" for n in range(50)])
    assert (columns.identifiers, columns.left_out) == ([], {"comment": "it is free text"})


@pytest.mark.parametrize("stray", ["12O", "inf", "1e999", "-"])
@pytest.mark.parametrize("values", [RANDOM.normal(100, 20, 40).round(1), REPEATING % 5])
def test_a_stray_value_among_numbers_is_refused(stray, values):
    with pytest.raises(DataError, match=f"'games' holds numbers, but 1 of .*'{stray}'; correct or empty"):
        read("games", [*values, stray])


def test_spellings_of_one_category_are_one_level():
    columns = read("size_code", ["3", "3.0", "Large", "LARGE", "Large", "007", "007", "7", "7"])
    assert columns.fields[0].levels == ["Large", "007", "3", "7"]

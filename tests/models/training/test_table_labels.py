import polars as pl
import pytest

from buycast_models.errors import DataError
from buycast_models.tasks.spec import Spec
from buycast_models.training.tables.labels import choose_positive, labels


def label(cells, **job):
    target = pl.Series("y", cells.split())
    return "".join(map(str, labels(target, choose_positive(target, Spec(task="", **job)))))


@pytest.mark.parametrize(
    ("cells", "job", "expected"),
    [
        ("low high LOW", {}, "010"),
        ("1 1.0 0", {}, "001"),
        ("yes no", {}, "10"),
        ("0 1", {}, "01"),
        ("1 1.0 0", {"positive": 1}, "110"),
        ("TRUE TRUE FALSE", {"positive": True}, "110"),
        ("1 1 0", {"positive": True}, "110"),
        ("a b c", {"positive": "B"}, "010"),
        ("5 30 200 7 9", {"top_share": 0.4}, "01100"),
        ("0 0 0 0 9", {"top_share": 0.5}, "00001"),
        ("9 9 9 1 2", {"top_share": 0.2}, "11100"),
    ],
)
def test_labels(cells, job, expected):
    assert label(cells, **job) == expected


@pytest.mark.parametrize(
    ("cells", "job", "message"),
    [
        ("no NO no", {}, r"one class only, 'no' \(3\)"),
        ("1 2 3", {}, "has 3 values.*top_share"),
        ("a b", {"positive": "c"}, "positive is 'c', which no row has"),
        ("1 2 many", {"top_share": 0.5}, "'many'; correct or empty"),
    ],
)
def test_refusals(cells, job, message):
    with pytest.raises(DataError, match=message):
        label(cells, **job)

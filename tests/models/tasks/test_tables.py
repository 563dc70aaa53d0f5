import pytest

from buycast_models.errors import DataError
from tests.tables import spec_for, visits


def test_names_take_the_tables_spelling():
    spec = spec_for(visits(50), target="BOUGHT", ignore=["pages"])
    assert (spec.target, spec.ignore) == ("bought", ["Pages"])


def test_a_name_that_reads_as_a_pattern_is_refused():
    with pytest.raises(DataError, match="rename it"):
        spec_for(visits(50).rename({"Pages": "^p$"}))


@pytest.mark.parametrize(
    ("rows", "job", "message"),
    [
        (50, {"target": None}, "set target to one of customer_id, Pages"),
        (50, {"target": "paid"}, "target 'paid' is not in the table"),
        (50, {"ignore": ["age"]}, "ignore: column 'age' is not in the table"),
        (50, {"ignore": visits(1).columns}, "no column is left"),
        (50, {"per": "brand"}, "leave per out"),
        (50, {"positive": 1, "top_share": 0.2}, "only one of them"),
        (19, {}, "19 rows and training needs 20"),
    ],
)
def test_refusals_at_submission(rows, job, message):
    with pytest.raises(DataError, match=message):
        spec_for(visits(rows), **job)

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast_models.evaluation.selection import Candidate
from buycast_models.features.tables.fields import FIRST_LEVEL, Fields, LevelField, NumberField
from buycast_models.tasks.spec import Spec, no_progress
from buycast_models.training.tables import validation
from buycast_models.training.tables.encoding import fit_encoding
from buycast_models.training.tables.rows import PARTS, TableRows


def rows_of(y, customer):
    """The number is the row's own, and each two rows share a category."""
    place = np.arange(len(y))[:, None]
    shop = LevelField("shop", "text", [str(n) for n in range(len(y))], None)
    fields = Fields([NumberField("row", 0, False), shop])
    return TableRows(fields, 1.0 * place, FIRST_LEVEL + place // 2, y, np.ones(len(y)), customer)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 30)), min_size=1, max_size=80))
def test_customers_stay_whole_and_each_class_reaches_as_many_parts_as_it_can(pairs):
    y, customer = np.array(pairs).T
    part = rows_of(y, customer).deal(PARTS, seed=0)
    assert len(set(zip(customer, part, strict=True))) == len(set(customer))
    for label in (0, 1):
        assert len(set(part[y == label])) == min(PARTS, len(set(customer[y == label])))


def test_a_rows_encoding_hides_its_label():
    y = np.random.default_rng(0).integers(2, size=2000)
    rows = rows_of(y, np.arange(2000))
    encoding, examples = fit_encoding(rows, seed=0)
    assert np.corrcoef(encoding.matrix(rows.numbers, rows.codes)[:, 1], y)[0, 1] > 0.6
    assert abs(np.corrcoef(examples.x[:, 1], y)[0, 1]) < 0.08


class Memory:
    """Knows the label of each row that it was fitted on, and nothing else."""

    def __init__(self, examples):
        self.seen = dict(zip(examples.x[:, 0], 10.0 * examples.y - 5, strict=True))

    def margin(self, x):
        return np.array([self.seen.get(row, 0.0) for row in x[:, 0]])


@pytest.mark.parametrize("plan", ["NESTED", "FOLDS", "TEST_AND_FOLDS", "TEST_AND_VALIDATION"])
def test_no_row_is_forecast_by_a_fit_that_saw_it(plan):
    rows, plan = rows_of(np.arange(100) % 2, np.arange(100)), getattr(validation, plan)
    memory = Candidate("memory", lambda examples: (Memory(examples), {}))
    result = validation.validate(rows, [memory], plan, Spec(task=""), no_progress)
    assert result.probability == pytest.approx(np.full(20 * len(plan.tested), 0.5))
    assert result.selection.leaderboard[0]["roc_auc"] == 0.5

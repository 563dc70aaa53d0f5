from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast_models.errors import DataError
from buycast_models.events.histories import Histories
from buycast_models.events.linked import Link, link_histories
from buycast_models.events.overlap import unseen
from buycast_models.events.records import EVENT, PURCHASE, REFUND, UNNAMED_KIND, VIEW, complete
from buycast_models.ids import canonical_id, code_of

# (customer, time, kind, item), from so few values that equal events are common.
rows = st.lists(
    st.tuples(st.integers(1, 3), st.integers(0, 3), st.sampled_from([VIEW, PURCHASE]), st.integers(0, 1))
)
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def histories(given_rows):
    table = np.array(given_rows, np.int64).reshape(-1, 4)
    events = np.zeros(len(table), EVENT)
    events["time"], events["kind"], events["item_id"] = table[:, 1:].T
    return Histories.group(table[:, 0], events)


def listed(found):
    columns = (found.customers[found.owners], *(found.events[name] for name in ("time", "kind", "item_id")))
    return list(zip(*(column.tolist() for column in columns), strict=True))


@seeded
@given(rows, st.randoms(use_true_random=False))
def test_the_order_of_arrival_leaves_no_trace(given_rows, random):
    ordered = listed(histories(given_rows))
    assert listed(histories(random.sample(given_rows, len(given_rows)))) == ordered
    assert [row[:3] for row in ordered] == sorted(row[:3] for row in given_rows)


@seeded
@given(rows, rows)
def test_only_events_beyond_those_stored_are_new(new, stored):
    arriving = histories(new)
    assert Counter(listed(arriving.where(unseen(arriving, histories(stored), [])))) == Counter(new) - Counter(
        stored
    )


@seeded
@given(rows)
def test_histories_survive_their_bytes(given_rows):
    before = histories(given_rows)
    assert listed(Histories.from_bytes(before.customers.tolist(), before.to_bytes())) == listed(before)


def test_codes_never_change():
    assert [code_of(text) for text in ("1", "a", "")] == [3667780030492866732, 8314517215945369359, 0]


def test_ids_that_look_alike():
    assert len({canonical_id(value) for value in (42, 42.0, "42", "42.0")}) == 1
    assert len({code_of(canonical_id(value)) for value in ("007", "7", 2**53, 2**53 + 1)}) == 4
    assert code_of("Ada@Example.com") == code_of("ada@example.com")
    for unusable in (float(2**53 + 2), float("nan"), True, [1], "a\0b", "x" * 513):
        with pytest.raises(DataError):
            canonical_id(unusable)


def test_kind_and_amount_are_filled_in():
    events = np.zeros(4, EVENT)
    events["kind"] = [UNNAMED_KIND, UNNAMED_KIND, UNNAMED_KIND, REFUND]
    events["price"], events["quantity"] = [2, 2, 2, np.nan], [3, -1, np.nan, 1]
    events["amount"] = [np.nan, np.nan, np.nan, 5]
    complete(events)
    assert events["kind"].tolist() == [PURCHASE, REFUND, PURCHASE, REFUND]
    assert events["amount"].tolist() == [6, -2, 2, -5]


def test_a_visitor_stands_alone_until_linked_and_shares_the_customers_future():
    apart = histories([(1, 1, VIEW, 0), (1, 9, PURCHASE, 0), (2, 2, VIEW, 1)])
    linked = link_histories(dict(zip((1, 2), map(bytes, apart.to_bytes()), strict=True)), [Link(2, 1, 8)])
    assert listed(linked.seen_from(8)) == [(1, 1, VIEW, 0), (1, 2, VIEW, 1), (1, 9, PURCHASE, 0)]
    assert listed(linked.seen_from(5)) == [
        (1, 1, VIEW, 0),
        (1, 9, PURCHASE, 0),
        (2, 2, VIEW, 1),
        (2, 9, PURCHASE, 0),
    ]

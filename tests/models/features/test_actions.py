from buycast_models.features.next_action.actions import ACTIONS, NO_ACTION, next_actions
from tests.clickstreams import at, visitor


def labels(rows, end=100_000):
    found = next_actions(visitor(rows, 0).histories, at(end))
    return [None if label == NO_ACTION else ACTIONS[label] for label in found]


def test_each_class():
    rows = [(0, "view", "a"), (1, "view", "a"), (2, "view", "b"), (3, "favorite", "c")]
    assert labels([*rows, (4, "cart", "b"), (5, "purchase", "b")]) == list(ACTIONS)


def test_exactly_thirty_minutes_is_not_leaving():
    assert labels([(0, "view", "a"), (1800, "view", "b"), (3601, "view", "c")]) == ["move", "leave", "leave"]


def test_other_events_are_activity_but_no_class():
    rows = [(0, "cart", "a"), (1000, "remove_from_cart", "a"), (2000, "search", None), (3000, "view", None)]
    assert labels(rows) == [None, None, "move", "leave"]


def test_events_of_one_second_are_one_moment_whose_lowest_kind_comes_first():
    rows = [(0, "view", "a"), (9, "purchase", "a"), (9, "purchase", "b"), (9, "cart", "a")]
    assert labels(rows) == labels(rows[::-1]) == ["cart", None, None, "leave"]


def test_the_last_thirty_minutes_have_no_labels():
    assert labels([(0, "view", "a"), (5, "view", "b"), (9, "view", "c")], end=1800) == ["move", None, None]

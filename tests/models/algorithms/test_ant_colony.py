import numpy as np
import pytest

from buycast_models.algorithms.ant_colony_trails import lay_trails
from buycast_models.events.histories import Histories
from buycast_models.events.log import ITEM
from buycast_models.events.records import EVENT, SECOND
from buycast_models.features.next_action import columns
from buycast_models.features.next_action.colony import (
    DEGREE,
    MOST_LINKS,
    SCENT,
    describe_colony,
    link_weights,
    perceive,
)
from buycast_models.ids import code_of
from tests.clickstreams import at, clicks, funnel, histories_of

NO_ITEMS = np.empty(0, ITEM)
# From a, three visitors go to b, one goes to c, and one stays.
FORK = [(f"v{n}", t, "view", item) for n, end in enumerate("bbbca") for t, item in enumerate(("a", end))]


def colonies(rows, *seconds, given=NO_ITEMS, alpha=1, beta=1, rho=0.5):
    return list(lay_trails(histories_of(clicks(rows)), given, [at(s) for s in seconds], alpha, beta, rho))


def place(colony, item):
    return colony.items.tolist().index(code_of(item))


def first_page(item):
    return histories_of(clicks([("v", 0, "view", item)])).events


@pytest.mark.parametrize(("alpha", "beta", "odds"), [(1, 1, 3), (1, 0, 1), (0, 2, 9), (2, 3, 27)])
def test_transition_probabilities_follow_equation_6(alpha, beta, odds):
    (colony,) = colonies(FORK, 10, alpha=alpha, beta=beta)
    perception = perceive(first_page("a"), colony.items, colony.attributes)
    to_b, to_c = link_weights(colony.graph, place(colony, "a"), perception)
    assert colony.targets.tolist() == [place(colony, "b"), place(colony, "c")]
    assert to_b / to_c == pytest.approx(odds)


def test_ants_stay_as_often_as_visitors_did_when_all_items_are_alike():
    (colony,), row = colonies(FORK, 10), np.zeros(columns.WIDTH)
    describe_colony(first_page("a"), colony.graph, row)
    assert row[columns.STAYING] == pytest.approx(1 / 5)
    describe_colony(first_page("never seen"), colony.graph, row)
    assert np.isnan(row[columns.STAYING])
    assert row[columns.ITEM_PHEROMONE] == 0


def test_pheromone_evaporates_by_rho_at_each_tick():
    fresh, older = colonies(FORK, 10, 20, rho=0.25)
    assert fresh.trails.min() > 0
    np.testing.assert_allclose(older.trails, 0.75 * fresh.trails)
    np.testing.assert_allclose(older.marks[:, SCENT], 0.75 * fresh.marks[:, SCENT])
    assert len(colonies(FORK, 10, 20, rho=1)[1].trails) == 0


def test_stronger_intent_deposits_more():
    kinds = ("view", "favorite", "cart", "purchase")
    (colony,) = colonies([(kind, 0, kind, kind) for kind in kinds], 10)
    assert (np.diff([colony.marks[place(colony, kind), SCENT] for kind in kinds]) > 0).all()


def test_later_events_change_nothing_that_an_ant_senses():
    whole = histories_of(funnel(8))
    tick = int(np.quantile(whole.events["time"], 0.2))
    sensed = []
    for histories in (whole, whole.where(whole.events["time"] <= tick)):
        colony = next(lay_trails(histories, NO_ITEMS, [tick], 1, 1, 0.5))
        sensed.append(np.zeros((30, columns.WIDTH)))
        for n, row in enumerate(sensed[-1]):
            describe_colony(first_page(f"i{n}"), colony.graph, row)
    assert sensed[0][:, columns.LINKS].any()
    np.testing.assert_allclose(*sensed)


def test_given_attributes_come_first_and_those_that_no_item_has_are_left_out():
    given = np.array(
        [(code_of(i), 0, price, np.nan, sales, np.nan) for i, price, sales in (("a", 9, 1), ("b", 5, 70))],
        ITEM,
    )
    (colony,) = colonies([*FORK, ("w", 0, "purchase", "a"), ("w", 1, "cart", "c")], 10, given=given)
    a, b, c = (
        dict(zip(columns.ATTRIBUTE_NAMES, colony.attributes[place(colony, i)], strict=True)) for i in "abc"
    )
    assert a["price"] > c["price"] > b["price"]
    assert b["sales"] > a["sales"]
    assert c["preference"] > a["preference"]
    assert a["brand"] == a["comments"] == 0


def test_perception_is_the_shares_of_the_first_five_pages_attributes():
    items, attributes = (
        np.array([1, 2]),
        np.array([[1, 0, 0, 0, 0], [0, 0, 0, 0.5, 0.5], [0] * 5], np.float32),
    )
    history = np.zeros(9, EVENT)
    history["item_id"] = [1, 1, 2, 2, 2, 1, 1, 1, 1]
    np.testing.assert_allclose(perceive(history, items, attributes), [0.4, 0, 0, 0.3, 0.3])


def test_an_item_keeps_its_strongest_links():
    ends = [*range(50), 49, 49]
    (colony,) = colonies(
        [(f"v{n}", t, "view", i) for n, end in enumerate(ends) for t, i in enumerate(("hub", f"i{end}"))], 9
    )
    assert colony.marks[place(colony, "hub"), DEGREE] == 50
    assert len(colony.targets) == MOST_LINKS
    assert colony.targets[0] == place(colony, "i49")


def test_the_graph_is_sparse():
    size = 200_000
    events = np.zeros(size, EVENT)
    events["time"], events["item_id"] = np.arange(size) * SECOND, 1 + np.arange(size)
    colony = next(
        lay_trails(
            Histories(np.array([1]), np.array([0, size]), events), NO_ITEMS, [size * SECOND], 1, 1, 0.5
        )
    )
    assert len(colony.targets) == size - 1
    assert sum(part.nbytes for part in colony.graph if isinstance(part, np.ndarray)) < 100 * size

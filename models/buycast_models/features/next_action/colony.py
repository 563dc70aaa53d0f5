"""The pheromone graph as it stood at one moment, and what an ant senses on it.

After "Recognizing intentions of E-commerce consumers based on ant colony optimization simulation".
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel, subroutine
from buycast_models.features.codes import place_of
from buycast_models.features.next_action import columns as at

FIRST_PAGES = 5
MOST_LINKS = 32
_ATTRIBUTES = len(at.ATTRIBUTE_NAMES)
# The columns of `Colony.marks`: pheromone from every action on the item, and from staying on it, then the
# number of links that leave it and their mean and highest pheromone.
SCENT, STAY, DEGREE, MEAN_TRAIL, HIGHEST_TRAIL = range(5)


class Graph(NamedTuple):
    """A colony as kernels take it."""

    items: np.ndarray
    attributes: np.ndarray
    marks: np.ndarray
    link_offsets: np.ndarray
    targets: np.ndarray
    trails: np.ndarray
    closeness: np.ndarray
    alpha: float
    beta: float


@stored("colony")
class Colony:
    """Arrays by item have one more row than `items`, which stands for an item that is not known."""

    items: np.ndarray  # codes, ascending
    attributes: np.ndarray  # from 0 to 1; one that no item has is 0 throughout
    marks: np.ndarray
    # The strongest links of item i are link_offsets[i] to link_offsets[i + 1].
    link_offsets: np.ndarray
    targets: np.ndarray
    trails: np.ndarray  # tau
    closeness: np.ndarray  # eta: the share of the moves from the item that took this link
    alpha: float
    beta: float

    @cached_property
    def graph(self) -> Graph:
        return Graph(*(getattr(self, name) for name in Graph._fields))


@kernel
def perceive(history: np.ndarray, items: np.ndarray, attributes: np.ndarray) -> np.ndarray:
    """Equation 9: the attributes of the visitor's first pages, as shares that add up to 1."""
    perception, total = np.zeros(_ATTRIBUTES), 0.0
    for page in range(min(FIRST_PAGES, len(history))):
        item = place_of(items, history[page]["item_id"])
        for j in range(_ATTRIBUTES):
            perception[j] += attributes[item, j]
            total += attributes[item, j]
    for j in range(_ATTRIBUTES):
        perception[j] /= total
    return perception


@subroutine
def match(perception: np.ndarray, attributes: np.ndarray) -> float:
    """Equation 1: how well an item suits a visitor."""
    total = 0.0
    for j in range(_ATTRIBUTES):
        total += perception[j] * attributes[j]
    return total


@kernel
def link_weights(graph: Graph, item: int, perception: np.ndarray) -> np.ndarray:
    """Equation 6's numerator for each link of the item, with the pheromone as this visitor senses it."""
    start = graph.link_offsets[item]
    weights = np.empty(graph.link_offsets[item + 1] - start)
    for n in range(len(weights)):
        sensed = graph.trails[start + n] * match(perception, graph.attributes[graph.targets[start + n]])
        weights[n] = sensed**graph.alpha * np.float64(graph.closeness[start + n]) ** graph.beta
    return weights


@kernel
def describe_colony(history: np.ndarray, graph: Graph, row: np.ndarray) -> None:
    """Fill the paper's columns for a visitor who is on the item of the last event."""
    item = place_of(graph.items, history[-1]["item_id"])
    perception, marks = perceive(history, graph.items, graph.attributes), graph.marks[item]
    for j in range(_ATTRIBUTES):
        row[at.PERCEPTION + j], row[at.ATTRIBUTES + j] = perception[j], graph.attributes[item, j]
    row[at.LINKS], row[at.ITEM_PHEROMONE] = np.log1p(marks[DEGREE]), np.log1p(marks[SCENT])
    row[at.LINK_PHEROMONE] = np.log1p(marks[MEAN_TRAIL])
    row[at.LINK_PHEROMONE + 1] = np.log1p(marks[HIGHEST_TRAIL])

    here = match(perception, graph.attributes[item])
    weights = link_weights(graph, item, perception)
    moving = ahead = 0.0
    for n in range(len(weights)):
        target = graph.targets[graph.link_offsets[item] + n]
        moving += weights[n]
        ahead += weights[n] * np.log1p(
            match(perception, graph.attributes[target]) * graph.marks[target, SCENT]
        )
    # Equation 8. Staying has a closeness of 1. Both are NaN where there is no pheromone to follow.
    staying = (marks[STAY] * here) ** graph.alpha if marks[STAY] > 0 else 0.0
    row[at.STAYING] = staying / (staying + moving)
    row[at.INTENSITY], row[at.INTENSITY + 1] = np.log1p(here * marks[SCENT]), ahead / moving

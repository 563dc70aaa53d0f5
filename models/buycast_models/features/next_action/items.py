"""Which other item a visitor goes to next: along a link, back to a recent item, or to a popular one."""

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel
from buycast_models.events.histories import Subjects
from buycast_models.features.codes import place_of
from buycast_models.features.next_action.actions import count_until
from buycast_models.features.next_action.colony import (
    MOST_LINKS,
    SCENT,
    Colony,
    Graph,
    link_weights,
    perceive,
)
from buycast_models.features.next_action.history import LOOK_BACK

RECENT, POPULAR = 20, 100
# Each offer's source: the links are one, each of the recent items is its own, and the popular items are one.
SOURCE = np.concatenate([np.zeros(MOST_LINKS, np.int64), 1 + np.arange(RECENT), np.full(POPULAR, 1 + RECENT)])
_OFFERS = len(SOURCE)


@stored("next_items")
class NextItems:
    popular: np.ndarray
    popularity: np.ndarray
    trust: np.ndarray  # for each source, the chance that the next item comes from it

    @classmethod
    def of(cls, colony: Colony, trust: np.ndarray) -> "NextItems":
        scent = colony.marks[:-1, SCENT].astype(np.float64)
        top = np.argsort(-scent, kind="stable")[: min(POPULAR, np.count_nonzero(scent))]
        return cls(colony.items[top], scent[top] / scent[top].sum(), trust)

    def offers(self, colony: Colony, subjects: Subjects) -> tuple[np.ndarray, np.ndarray]:
        """Item codes, and each one's chance within its source, with a column for each entry of SOURCE."""
        asked = subjects.histories.events, subjects.histories.offsets, subjects.who, subjects.as_of
        return _offers(*asked, colony.graph, self.popular, self.popularity)

    def likeliest(self, colony: Colony, subjects: Subjects, count: int) -> list[list[tuple[int, float]]]:
        codes, chances = self.offers(colony, subjects)
        chances *= self.trust[SOURCE]
        chances /= np.maximum(chances.sum(axis=1, keepdims=True), 1)
        _merge_repeats(codes, chances)
        best = np.arange(len(codes))[:, None], np.argsort(-chances, axis=1, kind="stable")[:, :count]
        rows = zip(codes[best].tolist(), chances[best].tolist(), strict=True)
        return [[(code, chance) for code, chance in zip(*row, strict=True) if chance] for row in rows]


@kernel
def _offers(
    events: np.ndarray,
    offsets: np.ndarray,
    who: np.ndarray,
    as_of: np.ndarray,
    graph: Graph,
    popular: np.ndarray,
    popularity: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    codes, chances = np.zeros((len(who), _OFFERS), np.int64), np.zeros((len(who), _OFFERS))
    for n in range(len(who)):
        history = events[offsets[who[n]] : offsets[who[n] + 1]]
        history = history[: count_until(history, as_of[n])]
        current = history[-1]["item_id"] if len(history) else 0
        item = place_of(graph.items, current)
        weights = link_weights(graph, item, perceive(history, graph.items, graph.attributes))
        total = weights.sum()
        for link in range(len(weights) if total > 0 else 0):
            codes[n, link] = graph.items[graph.targets[graph.link_offsets[item] + link]]
            chances[n, link] = weights[link] / total  # equation 6

        column = MOST_LINKS
        for i in range(len(history) - 2, max(0, len(history) - LOOK_BACK) - 1, -1):
            code = history[i]["item_id"]
            new = code != 0 and code != current
            for earlier in range(MOST_LINKS, column):
                new &= codes[n, earlier] != code
            if new:
                codes[n, column], chances[n, column] = code, 1.0
                column += 1
                if column == MOST_LINKS + RECENT:
                    break

        for rank in range(len(popular)):
            if popular[rank] != current:
                column = MOST_LINKS + RECENT + rank
                codes[n, column], chances[n, column] = popular[rank], popularity[rank]
    return codes, chances


@kernel
def _merge_repeats(codes: np.ndarray, chances: np.ndarray) -> None:
    """Give an item that several sources offer its whole chance in one column."""
    for n in range(len(codes)):
        for column in range(MOST_LINKS + RECENT):
            for later in range(column + 1, _OFFERS if chances[n, column] else 0):
                if codes[n, later] == codes[n, column]:
                    chances[n, column] += chances[n, later]
                    chances[n, later] = 0

"""Fit and measure the suggestion of the next item."""

from functools import partial
from typing import Any

import numpy as np

from buycast_models.features.next_action.actions import LEAVE
from buycast_models.features.next_action.colony import Colony
from buycast_models.features.next_action.items import SOURCE, NextItems
from buycast_models.training.next_action.steps import Steps

_MOST_MOVES = 10_000
_SHOWN = (1, 5, 10)


def fit_trust(colony: Colony, steps: Steps) -> np.ndarray:
    """The sources' mixture weights, by expectation maximisation on steps that the colony has not seen."""
    moves, arrived = _moves(steps)
    sources = SOURCE[:, None] == np.arange(SOURCE[-1] + 1)
    trust = np.full(sources.shape[1], 1 / sources.shape[1])
    offer = partial(NextItems.of(colony, trust).offers, colony)
    codes, chances = (np.vstack(part) for part in zip(*map(offer, moves.batches()), strict=True))
    offered = (chances @ sources > 0).sum(axis=0)
    right = (chances * (codes == arrived[:, None])) @ sources
    right = right[right.any(axis=1)]
    # Worth ten moves: without evidence, links come first and older items count for less.
    prior = np.concatenate([[2.0], 1 / np.arange(1, len(trust) - 1), [1.0]])
    for _ in range(20):
        credit = right * trust
        trust = ((credit / credit.sum(axis=1, keepdims=True)).sum(axis=0) + prior) / (offered + 10)
    return trust


def item_metrics(next_items: NextItems, colony: Colony, steps: Steps) -> dict[str, Any]:
    moves, arrived = _moves(steps)
    suggested = [row for batch in moves.batches() for row in next_items.likeliest(colony, batch, max(_SHOWN))]
    return _hit_rates([[code for code, _ in row] for row in suggested], arrived)


def popular_item_metrics(earlier: Steps, steps: Steps, by_current_item: bool) -> dict[str, Any]:
    """Suggest the commonest next items; for a Markov chain, first those that followed the current item."""
    moves, arrived = _moves(steps)
    current, shown = moves.field("item_id"), max(_SHOWN)
    source, target = earlier.field("item_id"), _next_item(earlier)
    popular = _commonest(target[target != 0], shown + 1)
    wanted = np.flatnonzero((target != 0) & np.isin(source, current) & by_current_item)
    wanted = wanted[np.argsort(source[wanted], kind="stable")]
    source, target = source[wanted], target[wanted]
    lists = {}
    for item in set(current.tolist()):
        followed = _commonest(target[source.searchsorted(item) : source.searchsorted(item, "right")], shown)
        lists[item] = [code for code in dict.fromkeys(followed + popular) if code != item]
    return _hit_rates([lists[item] for item in current.tolist()], arrived)


def _commonest(codes: np.ndarray, count: int) -> list[int]:
    distinct, counts = np.unique(codes, return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")[:count]].tolist()


def _next_item(steps: Steps) -> np.ndarray:
    """The other item that each step goes to, or 0."""
    following = steps.histories.events["item_id"][steps.event + (steps.y != LEAVE)]
    return np.where(following != steps.field("item_id"), following, 0)


def _moves(steps: Steps) -> tuple[Steps, np.ndarray]:
    moves = steps.take(_next_item(steps) != 0).at_most(_MOST_MOVES)
    return moves, _next_item(moves)


def _hit_rates(suggested: list[list[int]], arrived: np.ndarray) -> dict[str, Any]:
    pairs = list(zip(arrived.tolist(), suggested, strict=True))
    rates = {
        f"hit_rate_at_{count}": sum(item in row[:count] for item, row in pairs) / len(pairs)
        if pairs
        else None
        for count in _SHOWN
    }
    return {"next_item": {"rows": len(pairs), **rates}}

"""Examples for each window: sampled where there are many, with weights that undo the sampling."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from buycast_models.evaluation.examples import Examples
from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.log import EventLog
from buycast_models.features.windows.vector import WindowFeatures
from buycast_models.training.windows.outcomes import Outcomes, Question
from buycast_models.training.windows.survey import Census

_STRANGERS_EACH = 4


@dataclass(frozen=True)
class Draw:
    """What to take from one window: at most so many positives and negatives, described by `features`."""

    census: Census
    features: WindowFeatures
    positives: int
    negatives: int
    # Negatives, and as many positives, among the subjects that the task is not about.
    outsiders: int = 0


def draw_examples(
    log: EventLog, question: Question, draws: Sequence[Draw], seed: int
) -> list[tuple[Examples, ...]]:
    """For each draw, the examples of the subjects asked about, and those of the outsiders."""
    parts = zip(*log.map(partial(_draw_all, question, draws, seed)), strict=True)
    return [tuple(Examples.joined(group) for group in zip(*part, strict=True)) for part in parts]


def _draw_all(
    question: Question, draws: Sequence[Draw], seed: int, histories: Histories
) -> list[tuple[Examples, Examples]]:
    return [_draw(question, draw, seed, histories.seen_from(draw.census.window.cutoff)) for draw in draws]


def _draw(question: Question, draw: Draw, seed: int, histories: Histories) -> tuple[Examples, Examples]:
    census, outcomes = draw.census, Outcomes.of(histories, question, draw.census.window)
    subjects, y = outcomes.subjects, (outcomes.result > census.bar).astype(np.int64)
    wanted = np.array([[draw.negatives, draw.positives], [draw.outsiders, draw.outsiders]])
    rate = np.minimum(1, wanted / np.maximum(census.counts, 1))[(~outcomes.asked).astype(int), y]
    counterpart = 0 if subjects.counterpart is None else subjects.counterpart
    kept = _uniform(histories.customers[subjects.who], counterpart, census.window.cutoff, seed) < rate
    asked, others = np.flatnonzero(kept & outcomes.asked), np.flatnonzero(kept & ~outcomes.asked)
    examples = Examples(draw.features.matrix(subjects.take(asked)), y[asked], 1 / rate[asked])
    outsiders, y, weight = subjects.take(others), y[others], 1 / rate[others]
    if question.per and draw.outsiders:
        outsiders, y, weight = _with_strangers(outsiders, y, weight, subjects, draw, seed)
    return examples, Examples(draw.features.matrix(outsiders), y, weight)


def _with_strangers(
    outsiders: Subjects, y: np.ndarray, weight: np.ndarray, met: Subjects, draw: Draw, seed: int
) -> tuple[Subjects, np.ndarray, np.ndarray]:
    """Add negatives from the pairs that no event names, with popular counterparts drawn more often.

    These can only be drawn from the counterparts known at the cut-off, so the others are dropped.
    """
    histories, population, cutoff = met.histories, draw.features.population, draw.census.window.cutoff
    known, chances = population.counterparts, np.sqrt(population.popularity[:-1, 0])
    if not len(known):
        return outsiders.take(slice(0)), y[:0], weight[:0]
    assert met.counterpart is not None
    assert outsiders.counterpart is not None
    chances /= chances.sum()
    rate = min(1.0, draw.outsiders / _STRANGERS_EACH / max(draw.census.customers, 1))
    who = np.unique(met.who)
    who = who[_uniform(histories.customers[who], cutoff, seed) < rate]
    who, turn = np.repeat(who, _STRANGERS_EACH), np.tile(np.arange(_STRANGERS_EACH), len(who))
    luck = _uniform(histories.customers[who], turn, cutoff, seed + 1)
    drawn = chances.cumsum().searchsorted(luck).clip(max=len(known) - 1)
    new = ~np.isin(_hash(who, known[drawn]), _hash(met.who, met.counterpart))
    listed = np.isin(outsiders.counterpart, known)
    who = np.append(outsiders.who[listed], who[new])
    counterpart = np.append(outsiders.counterpart[listed], known[drawn[new]])
    y = np.append(y[listed], np.zeros(new.sum(), np.int64))
    weight = np.append(weight[listed], 1 / (rate * _STRANGERS_EACH * chances[drawn[new]]))
    order = np.lexsort((counterpart, who))
    return (
        Subjects(histories, who[order], np.full(len(who), cutoff), counterpart[order]),
        y[order],
        weight[order],
    )


def _hash(codes: np.ndarray, *more: np.ndarray | int) -> np.ndarray:
    state = np.zeros(len(codes), np.uint64)
    for word in (codes, *more, 0):
        state = (state ^ np.asarray(word).astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(32)
    return state


def _uniform(codes: np.ndarray, *more: np.ndarray | int) -> np.ndarray:
    """A random number that belongs to its arguments, so that no order or partitioning changes a sample."""
    return (_hash(codes, *more) >> np.uint64(11)) / 2**53

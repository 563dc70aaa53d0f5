"""What spans customers, as it was at each cut-off."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from buycast_models.algorithms.bg_nbd import fit_shape
from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.features.codes import sum_by_code
from buycast_models.features.subjects import qualifying, subjects_among
from buycast_models.features.tgi import Preferences, category_field, count_categories
from buycast_models.features.windows.vector import COUNTERPART, Population, WindowFeatures
from buycast_models.training.windows.outcomes import Question
from buycast_models.training.windows.popularity import count_counterparts, popularity
from buycast_models.training.windows.survey import surveyed, surveyed_share

_BUYERS_FITTED = 10_000
_CATEGORIES = 24
NOBODY = Population(np.ones((2, 4)), np.empty(0, np.int64), np.zeros((1, len(COUNTERPART))))
_BUYING = [f"purchase_days.{stat}" for stat in ("total", "last", "first")]


def measure_populations(
    log: EventLog, question: Question, features: WindowFeatures, cutoffs: Sequence[int]
) -> list[Population]:
    """The population at each of the ascending cut-offs. TGI has the same columns at all of them."""
    share, field = surveyed_share(log), category_field(log.summary) if question.top_share else None
    measure = partial(_measure, features, field, cutoffs, share)
    populations, categories = [], []
    for parts in zip(*log.map(measure), strict=True):
        buyers, counterparts, counted = zip(*parts, strict=True)
        shapes = [fit_shape(np.concatenate(rows)[:_BUYERS_FITTED]) for rows in zip(*buyers, strict=True)]
        population = replace(NOBODY, bg_nbd=np.array(shapes))
        if question.per:
            population = Population(population.bg_nbd, *popularity(*sum_by_code(counterparts), share))
        populations.append(population)
        if field:
            categories.append(sum_by_code(counted))
    if field and len(categories[-1][0]) > 1:
        codes = Preferences.among(field, *categories[-1], _CATEGORIES).codes
        for population, (seen, counts) in zip(populations, categories, strict=True):
            events = dict(zip(seen.tolist(), counts.tolist(), strict=True))
            shares = np.array([events.get(code, 0) + 1 for code in codes.tolist()]) / (
                counts.sum() + len(codes)
            )
            population.preferences = Preferences(field, codes, shares)
    return populations


def _measure(
    features: WindowFeatures, field: str | None, cutoffs: Sequence[int], share: float, histories: Histories
) -> list[tuple]:
    measured, per = [], features.per
    for cutoff in cutoffs:
        sample = surveyed(histories.seen_from(cutoff), share)
        bought = qualifying(sample.events, cutoff, buyers_only=True)
        buyers = [
            _buying(subjects_among(sample, bought, by, cutoff)[0], by) for by in dict.fromkeys([None, per])
        ]
        counterparts = count_counterparts(sample, features, cutoff) if per else None
        measured.append((buyers, counterparts, count_categories(field, cutoff, sample) if field else None))
    return measured


def _buying(buyers: Subjects, per: str | None) -> np.ndarray:
    """What BG/NBD is fitted on, in whole days."""
    columns = [f"{'pair' if per else 'customer'}.{name}" for name in _BUYING]
    features = WindowFeatures(per, 1, 1, DAY, columns, np.ones(len(columns)), NOBODY)
    return features.plain(features.matrix(buyers.take(slice(_BUYERS_FITTED)))).round()

"""Everything that is learnt from and measured on, for windows of one length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from buycast_models.evaluation.examples import Examples
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.features.windows.columns import choose_features
from buycast_models.features.windows.vector import WindowFeatures
from buycast_models.training.windows.examples import Draw, draw_examples
from buycast_models.training.windows.outcomes import Question, Window
from buycast_models.training.windows.populations import NOBODY, measure_populations
from buycast_models.training.windows.survey import Census
from buycast_models.training.windows.timeline import Timeline

# Rows in all the training windows together, and in all those held out.
_POSITIVES, _NEGATIVES, _OUTSIDERS = 40_000, 60_000, 15_000
_HELD_POSITIVES, _HELD_NEGATIVES = 20_000, 60_000
_PRESENT_ROWS = 20_000


def held_draws(censuses: Sequence[Census], features: Sequence[WindowFeatures]) -> list[Draw]:
    sizes = _HELD_POSITIVES // len(censuses), _HELD_NEGATIVES // len(censuses)
    return [Draw(census, each, *sizes) for census, each in zip(censuses, features, strict=True)]


@dataclass
class ExampleSets:
    examples: dict[Window, Examples]
    outsiders: Examples
    held: list[Examples]
    # Features with the population as it is at the end of the log, and a sample of those asked about then.
    features: WindowFeatures
    present: np.ndarray
    timeline: Timeline

    @classmethod
    def gather(
        cls,
        log: EventLog,
        question: Question,
        timeline: Timeline,
        censuses: Sequence[Census],
        present: Census,
        held: Sequence[Sequence[Census]],
        seed: int,
    ) -> Self:
        """`held` are sets of windows among `censuses` to measure on, which get larger samples."""
        days = censuses[0].window.length / DAY
        blank = choose_features(log.summary, question.per, days, timeline.order_value, NOBODY)
        cutoffs = sorted(census.window.cutoff for census in (*censuses, present))
        populations = measure_populations(log, question, blank, cutoffs)
        at = {
            cutoff: replace(blank, population=each) for cutoff, each in zip(cutoffs, populations, strict=True)
        }
        sizes = [rows // len(censuses) for rows in (_POSITIVES, _NEGATIVES, _OUTSIDERS)]
        draws = [Draw(census, at[census.window.cutoff], *sizes) for census in censuses]
        for windows in held:
            draws += held_draws(windows, [at[census.window.cutoff] for census in windows])
        draws.append(Draw(present, at[timeline.end], 0, _PRESENT_ROWS))
        asked, outsiders = zip(*draw_examples(log, question, draws, seed), strict=True)
        drawn = iter(asked)
        examples = {census.window: next(drawn) for census in censuses}
        measured = [Examples.joined([next(drawn) for _ in windows]) for windows in held]
        return cls(examples, Examples.joined(outsiders), measured, at[timeline.end], next(drawn).x, timeline)

    def of(self, censuses: Sequence[Census]) -> Examples:
        return Examples.joined([self.examples[census.window] for census in censuses])

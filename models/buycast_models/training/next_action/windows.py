"""The steps, cut by time into windows of equal size, as examples.

A window's features use the crowd as it was when the window began, just as scoring uses the crowd as it was at
training.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from buycast_models.algorithms.ant_colony import AntColony
from buycast_models.algorithms.ant_colony_trails import lay_trails
from buycast_models.errors import DataError
from buycast_models.evaluation.examples import Examples
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.features.next_action.actions import ACTIONS
from buycast_models.features.next_action.columns import GROUPS, WIDTH
from buycast_models.features.next_action.items import NextItems
from buycast_models.features.next_action.vector import VisitFeatures
from buycast_models.tasks.next_action import LEAST_STEPS, NEEDS
from buycast_models.tasks.spec import Progress
from buycast_models.training.next_action.crowd import crowd_tables
from buycast_models.training.next_action.items import fit_trust, item_metrics
from buycast_models.training.next_action.steps import Steps

WINDOWS = 7
VALIDATION, TEST = WINDOWS - 2, WINDOWS - 1
MOST_STEPS_A_WINDOW = 40_000


@dataclass(frozen=True)
class Windows:
    ticks: list[int]  # the last moment before each window, and then the log's last
    steps: list[Steps]
    examples: Examples  # of every window in turn
    # The test window's rows as scoring would see them, and how well its next items were foreseen.
    latest_rows: np.ndarray
    item_metrics: dict[str, Any]
    # As they stand at the end of the log.
    features: VisitFeatures
    next_items: NextItems

    @classmethod
    def of(cls, log: EventLog, steps: Steps, ants: AntColony, progress: Progress) -> Self:
        ticks = [*_window_starts(steps), log.summary.last_time]
        windows = [steps.between(*ticks[n : n + 2]).at_most(MOST_STEPS_A_WINDOW) for n in range(WINDOWS)]
        starts, y = np.cumsum([0, *map(len, windows)]), np.concatenate([window.y for window in windows])
        _require_two_actions(y[: starts[VALIDATION]])
        x = np.empty((len(y), WIDTH))

        usual = steps.between(None, ticks[VALIDATION]).markov_chain()
        colonies = lay_trails(steps.histories, log.items, ticks, ants.alpha, ants.beta, ants.rho)
        for n, (colony, crowd) in enumerate(zip(colonies, crowd_tables(steps, usual, ticks), strict=True)):
            progress(n / WINDOWS, "laying pheromone")
            features = VisitFeatures(usual, colony, *crowd)
            if n < WINDOWS:
                x[starts[n] : starts[n + 1]] = windows[n].features(features)
            if n == VALIDATION:
                trust = fit_trust(colony, windows[n])
            if n == TEST:
                items = item_metrics(NextItems.of(colony, trust), colony, windows[n])
                trust = fit_trust(colony, windows[n])
        latest_rows = x[starts[TEST] :].copy()
        if ticks[VALIDATION] - ticks[0] < DAY:
            # Until a whole day has been seen, the time of day only tells early from late.
            x[:, GROUPS["time of day"]] = 0
        examples = Examples(x, y, np.ones(len(y)))
        return cls(ticks, windows, examples, latest_rows, items, features, NextItems.of(colony, trust))

    def between(self, first: int, end: int) -> Examples:
        """The examples of the windows from `first` and before `end`, without a copy."""
        return self.examples.take(slice(sum(map(len, self.steps[:first])), sum(map(len, self.steps[:end]))))


def _window_starts(steps: Steps) -> list[int]:
    """The last moment before each window."""
    if len(steps) < LEAST_STEPS:
        raise DataError(
            f"found {len(steps)} events whose next action is known and need at least {LEAST_STEPS}; it is "
            f"not known in the log's last 30 minutes. Upload a longer period. {NEEDS}"
        )
    starts = [int(steps.time[len(steps) * n // WINDOWS]) - 1 for n in range(WINDOWS)]
    if len(set(starts)) < WINDOWS:
        raise DataError(f"too many events share their time to be tested on later ones. {NEEDS}")
    return starts


def _require_two_actions(y: np.ndarray) -> None:
    if (y == y[0]).all():
        raise DataError(
            f"the next action is always {ACTIONS[y[0]]!r} in the events to learn from, and at least two "
            f"different ones are needed. {NEEDS}"
        )

"""The three recognisers of "Recognizing intentions of E-commerce consumers based on ant colony
optimization simulation". They read the columns that `features/next_action/colony.py` fills."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import minimize

from buycast_models.algorithms.perceptron import fit_perceptron
from buycast_models.algorithms.seen_classes import fit_seen_classes
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.features.next_action.columns import CLASSES, GROUPS
from buycast_models.predictors.ant_walk import SETTINGS, AntWalk
from buycast_models.predictors.columns import Columns

_RAW = GROUPS["perception"] + GROUPS["item attributes"] + GROUPS["links from this item"]
_PHEROMONE = GROUPS["pheromone on this item"] + GROUPS["pheromone on the links"]
# The paper's inputs and hidden units.
_NETWORKS = {"network": (_RAW, 16), "pheromone_network": (_RAW + _PHEROMONE, 18)}
_MOST_ANTS = 20_000


@dataclass(frozen=True)
class AntColony:
    """`alpha` and `beta` are the powers of a link's pheromone and closeness; `rho` evaporates at each tick.

    >>> from buycast_models.features.next_action.columns import STAYING, WIDTH
    >>> x = np.zeros((100, WIDTH))
    >>> x[:50, STAYING] = 1
    >>> views_then_moves = Examples(x, np.repeat([0, 1], 50), np.ones(100))
    >>> walk, _ = AntColony(recogniser="simulation").fit_examples(views_then_moves)
    >>> walk.margin(x[[0, 99]]).argmax(axis=1).tolist()
    [0, 1]
    """

    alpha: float = 1.0
    beta: float = 1.0
    rho: float = 0.5
    recogniser: str = "simulation"
    random_state: int = 0

    def fit_examples(self, examples: Examples) -> Fitted:
        if self.recogniser == "simulation":
            return _fit_walk(examples.take(np.arange(0, len(examples), -(-len(examples) // _MOST_ANTS)))), {}
        columns, units = _NETWORKS[self.recogniser]
        fit = partial(fit_perceptron, seed=self.random_state, units=units, penalty=10.0)
        network, details = fit_seen_classes(fit, CLASSES, replace(examples, x=examples.x[:, columns]))
        return Columns(np.array(columns), network), details


def _fit_walk(examples: Examples) -> AntWalk:
    """The settings under which the ants most likely do what the visitors did."""
    own = np.arange(len(examples)), examples.y

    def loss(settings: np.ndarray) -> float:
        # The small penalty keeps an action that never happened possible.
        surprise = -examples.weight @ AntWalk(settings).margin(examples.x)[own] + 0.05 * settings @ settings
        return surprise / len(examples)

    return AntWalk(minimize(loss, np.zeros(SETTINGS), method="L-BFGS-B", bounds=[(-15, 15)] * SETTINGS).x)

"""What `auto` tries for next_action."""

from collections.abc import Callable
from functools import partial

import numpy as np

from buycast_models.algorithms.boosting import fit_boosting
from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.algorithms.perceptron import fit_perceptron
from buycast_models.algorithms.seen_classes import fit_seen_classes
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Candidate, Fitted
from buycast_models.features.next_action.columns import CLASSES, GROUPS, WIDTH
from buycast_models.predictors.linear import Linear
from buycast_models.training.next_action.steps import markov_chain


def auto_candidates(seed: int) -> list[Candidate]:
    fits: dict[str, Callable[[Examples], Fitted]] = {
        "boosting": partial(_fit_trees, seed=seed),
        "logistic": _fit_linear,
        "network": partial(_fit_network, seed=seed),
    }
    learners = [Candidate(name, partial(fit_seen_classes, fit, CLASSES)) for name, fit in fits.items()]
    return [*learners, Candidate("markov_chain", _fit_markov_chain)]


def _caution(examples: Examples) -> float:
    """The scale of the penalties. Those that suit many examples would flatten a fit on a few."""
    return min(len(examples) ** 0.5, 200)


def _fit_linear(examples: Examples) -> Fitted:
    return fit_logistic(examples, penalty=2 * _caution(examples))


def _fit_network(examples: Examples, seed: int) -> Fitted:
    return fit_perceptron(examples, seed, units=64, penalty=1.5 * _caution(examples))


def _fit_trees(examples: Examples, seed: int) -> Fitted:
    return fit_boosting(
        examples,
        seed,
        num_boost_round=max(100, int(_caution(examples))),
        learning_rate=0.05 if len(examples) < 100_000 else 0.08,
        num_leaves=16,
        extra_trees=True,
        min_data_in_leaf=int(np.clip(len(examples) / 50, 5, 50)),
        lambda_l2=0.15 * _caution(examples),
        feature_fraction=0.25,
        max_bin=63,
    )


def _fit_markov_chain(examples: Examples) -> Fitted:
    """For the blend to fall back on when the visitors' behaviour shifts."""
    columns, weights = GROUPS["last event"], np.zeros((CLASSES, WIDTH))
    weights[:, columns] = np.log(markov_chain(examples.x[:, columns].argmax(axis=1), examples.y)).T
    return Linear(weights, np.zeros(CLASSES), np.zeros(WIDTH), np.zeros(WIDTH), np.ones(WIDTH)), {}

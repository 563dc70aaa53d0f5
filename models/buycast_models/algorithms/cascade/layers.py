"""Choosing the learners, and growing the layers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from buycast_models.algorithms.cascade.evolution import evolve_subset
from buycast_models.algorithms.cascade.learners import LEARNERS
from buycast_models.algorithms.cascade.members import Member, Scored, fit_member
from buycast_models.evaluation.calibration import fit_stack
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.evaluation.yes_no import roc_auc
from buycast_models.predictors.base import sigmoid
from buycast_models.predictors.blend import Blend
from buycast_models.predictors.cascade import Cascade, Stack, Vote, mean_log_odds, next_input
from buycast_models.tasks.daee_options import CascadeOptions

# A smaller rise in AUC is no gain: it would not pay for a layer at scoring time.
_LEAST_GAIN = 0.0001
_PULL = 20.0


@dataclass(frozen=True)
class CascadeBuilder:
    """All layers share one set of folds, so a row is never scored by a fit that saw it."""

    examples: Examples
    fold: np.ndarray
    options: CascadeOptions
    seed: int

    def build(self) -> Fitted:
        names = [name for name in LEARNERS if name in (self.options.learners or LEARNERS)]
        members = [self._member(name, self.examples.x, 0) for name in names]
        chosen, details = self._choose(names, members)
        names, members = [names[i] for i in chosen], [members[i] for i in chosen]
        cascade, layers = self._grow(names, members)
        return cascade.predictor, {"learners": names, "layers": layers, **details}

    def _choose(self, names: list[str], members: list[Member]) -> tuple[list[int], dict[str, Any]]:
        """Subsets are judged on the out-of-fold margins that the first layer needs anyway."""
        margins = np.array([member.calibrated(self.examples).held for member in members])

        def fitness(subset: list[int]) -> float:
            margin = margins[subset].mean(axis=0)
            accuracy = np.average((margin > 0) == self.examples.y, weights=self.examples.weight)
            return float(accuracy + self._auc(margin)) / 2

        chosen, convergence = list(range(len(names))), list[float]()
        if self.options.evolve:
            effort = self.options.population, self.options.iterations
            chosen, convergence = evolve_subset(fitness, len(names), *effort, self.seed)
        alone = [{"learner": n, "fitness": fitness([i]), "chosen": i in chosen} for i, n in enumerate(names)]
        return chosen, {"learner_fitness": alone, "convergence": convergence}

    def _grow(self, names: list[str], members: list[Member]) -> tuple[Scored, list[dict[str, Any]]]:
        layers, scales = [self._combine(members)], [np.ones(self.examples.x.shape[1])]
        chances = [sigmoid(layers[0].held)]
        scores, kept = [self._auc(chances[0])], 1
        while len(layers) < min(kept + self.options.patience, self.options.max_layers):
            scales.append(self._weighted(scales[-1], members))
            x = next_input(self.examples.x, scales[-1], chances[-1])
            members = [self._member(name, x, len(layers)) for name in names]
            layers.append(self._combine(members))
            chances.append(sigmoid(layers[-1].held))
            scores.append(self._auc(mean_log_odds(chances)))
            if scores[-1] >= scores[kept - 1] + _LEAST_GAIN:
                kept = len(layers)
        record = [{"layer": n, "score": score, "kept": n <= kept} for n, score in enumerate(scores, 1)]
        if kept == 1:
            return layers[0], record
        cascade = Cascade([layer.predictor for layer in layers[:kept]], scales[1:kept])
        return Scored(cascade, mean_log_odds(chances[:kept])).calibrated(self.examples), record

    def _weighted(self, scale: np.ndarray, members: list[Member]) -> np.ndarray:
        importance = np.mean([member.importance[: len(scale)] for member in members], axis=0)
        weighted = scale * importance
        return weighted / weighted.max() if self.options.feature_weighting and weighted.any() else scale

    def _combine(self, members: list[Member]) -> Scored:
        """The layer's meta-classifier, calibrated."""
        parts, margins = [m.predictor for m in members], np.column_stack([m.held for m in members])
        match self.options.meta_classifier:
            case "logistic":
                y, weight = self.examples.y, self.examples.weight
                weights, intercept = fit_stack(margins, y, weight, np.ones(len(parts)), _PULL)
                return Scored(Blend(parts, weights.tolist(), intercept), margins @ weights + intercept)
            case "mean":
                voters = [member.calibrated(self.examples) for member in members]
                held = mean_log_odds([sigmoid(voter.held) for voter in voters])
                return Scored(Vote([voter.predictor for voter in voters]), held).calibrated(self.examples)
            case name:
                meta = self._member(name, margins, 0)
                return Scored(Stack(parts, meta.predictor), meta.held).calibrated(self.examples)

    def _member(self, name: str, x: np.ndarray, layer: int) -> Member:
        examples = Examples(x, self.examples.y, self.examples.weight)
        # A later layer starts from the last one's answer, so it has less to learn.
        trees = max(1, self.options.trees // 2) if layer else self.options.trees
        return fit_member(name, examples, self.fold, self.seed + layer * self.options.folds, trees)

    def _auc(self, score: np.ndarray) -> float:
        return roc_auc(self.examples.y, score, self.examples.weight) or 0.0

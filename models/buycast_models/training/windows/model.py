"""From a fitted blend to a model that can score anyone, including those whom the task is not about."""

from typing import Any

import numpy as np

from buycast_models.algorithms.logistic import fit_logistic
from buycast_models.evaluation.examples import Examples
from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.log import EventLog
from buycast_models.events.records import EVENT, PURCHASE
from buycast_models.features.windows.vector import SEEN, WindowFeatures
from buycast_models.features.windows.words import group_columns
from buycast_models.predictors.base import Predictor, sigmoid
from buycast_models.predictors.blend import Blend
from buycast_models.predictors.switch import Constant, Switch
from buycast_models.scorers.decisions import YesNo
from buycast_models.scorers.head import Head
from buycast_models.scorers.reference import Reference
from buycast_models.scorers.window import WindowModel
from buycast_models.training.windows.example_sets import ExampleSets
from buycast_models.training.windows.outcomes import Question
from buycast_models.training.windows.timeline import Timeline

_LEAST_TO_FIT = 10
_LOW = 0.05


def assemble(
    log: EventLog, question: Question, sets: ExampleSets, blend: Blend, shift: float, threshold: float
) -> WindowModel:
    """`shift` is added to all log-odds."""
    features, present = sets.features, sets.present
    blend = Blend(blend.parts, blend.weights, blend.intercept + shift)
    margin = blend.margin(present)
    others: Predictor = Blend([_fit_outsiders(sets.outsiders)], [1.0], shift)
    if question.per is None:
        tenure = present[:, _column(features, question, "first")]
        newest = margin[tenure <= np.nanquantile(tenure, _LOW)]
        # Even less is known of an empty history than of the newest customers, so it ranks low among them.
        first_order = blend.margin(features.matrix(_small_first_order(sets.timeline))).item()
        new = Constant(min(float(np.quantile(newest, _LOW)), first_order))
        others = Switch(features.columns.index(SEEN), others, new) if len(sets.outsiders) else new
    predictor = Switch(_column(features, question, "total"), blend, others)

    preferences = features.population.preferences
    codes = preferences.codes.tolist() if preferences else []
    names = log.names(codes)
    reference = Reference.of(group_columns(features.columns, question.per, len(codes)), present, margin)
    head = Head(predictor, YesNo.among(threshold, sigmoid(margin)), reference)
    return WindowModel(features, head, question.buyers_only, [names[code] for code in codes])


def recency(features: WindowFeatures, question: Question, x: np.ndarray) -> np.ndarray:
    """The baseline's score: the more recent the last purchase, or event, the higher."""
    return -np.nan_to_num(x[:, _column(features, question, "last")], nan=1e9)


def tgi_profile(model: WindowModel, examples: Examples) -> list[dict[str, Any]]:
    index = 100 * np.exp(examples.x[:, len(model.features.columns) :])
    negative, positive = (
        np.average(index, axis=0, weights=examples.weight * (examples.y == y)).tolist() for y in (0, 1)
    )
    rows = zip(model.categories, positive, negative, strict=True)
    return [dict(zip(("category", "positive", "negative"), row, strict=True)) for row in rows]


def _column(features: WindowFeatures, question: Question, stat: str) -> int:
    """A statistic of the events that make a subject one of those asked about."""
    scope = "pair" if question.per else "customer"
    seen = f"{scope}.event_days.{stat}"
    by_purchase = question.buyers_only or seen not in features.columns
    return features.columns.index(f"{scope}.purchase_days.{stat}" if by_purchase else seen)


def _small_first_order(timeline: Timeline) -> Subjects:
    order = np.zeros(1, EVENT)
    order["time"], order["kind"], order["amount"] = timeline.end, PURCHASE, timeline.order_value / 4
    return Subjects(Histories.group(np.ones(1, np.int64), order), np.zeros(1, np.int64), order["time"].copy())


def _fit_outsiders(examples: Examples) -> Predictor:
    if np.bincount(examples.y, minlength=2).min() >= _LEAST_TO_FIT:
        return fit_logistic(examples, penalty=100)[0]
    negatives, positives = np.bincount(examples.y, examples.weight, minlength=2)
    return Constant(float(np.log((positives + 0.5) / (negatives + _LEAST_TO_FIT))))

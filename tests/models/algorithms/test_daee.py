import json
from itertools import combinations

import joblib
import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.metrics import roc_auc_score

from buycast_models import EvolutionaryCascade, artifact
from buycast_models.algorithms import daee
from buycast_models.algorithms.cascade import layers, learners, members
from buycast_models.algorithms.cascade.evolution import evolve_subset
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import draw_folds, sample
from buycast_models.predictors.base import sigmoid
from buycast_models.tasks.daee_options import CascadeOptions

QUICK = {"trees": 12, "folds": 2, "max_layers": 2}


def shoppers(rows, seed, offset=-2.5):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 5))
    y = random.random(rows) < sigmoid(2 * x[:, 0] + 1.5 * x[:, 1] * x[:, 2] + offset)
    x[random.random(x.shape) < 0.05] = np.nan
    return Examples(x, y.astype(int), np.ones(rows))


TRAIN, TEST = shoppers(800, 0), shoppers(3000, 1)


@pytest.fixture
def every_layer_gains(monkeypatch):
    monkeypatch.setattr(layers, "_LEAST_GAIN", -1)


def test_it_learns_and_records_its_choices():
    model = EvolutionaryCascade(trees=30, folds=3).fit(TRAIN.x, TRAIN.y)
    probability = model.predict_proba(TEST.x)[:, 1]
    assert roc_auc_score(TEST.y, probability) > 0.83
    assert probability.mean() == pytest.approx(TRAIN.y.mean(), abs=0.02)
    details = json.loads(json.dumps(model.details_, allow_nan=False))
    assert details["learners"] == [row["learner"] for row in details["learner_fitness"] if row["chosen"]]
    assert details["convergence"] == sorted(details["convergence"])
    assert details["convergence"][-1] >= max(row["fitness"] for row in details["learner_fitness"])
    assert [layer["kept"] for layer in details["layers"][-4:]] == [True, False, False, False]


@pytest.mark.usefixtures("every_layer_gains")
@pytest.mark.parametrize("meta", ["logistic", "mean", "xgboost", "random_forest"])
def test_a_stored_cascade_scores_the_same_in_any_batch(meta):
    options = {"learners": ["extra_trees", "lightgbm"], "evolve": False, "meta_classifier": meta}
    predictor, details = EvolutionaryCascade(**QUICK, **options).fit_examples(TRAIN)
    assert [layer["kept"] for layer in details["layers"]] == [True, True]
    loaded = artifact.load(artifact.dump(predictor)[0], {}.__getitem__)
    margin = predictor.margin(TEST.x)
    assert roc_auc_score(TEST.y, margin) > 0.78
    np.testing.assert_array_equal([loaded.margin(row[None])[0] for row in TEST.x[:50]], margin[:50])


@pytest.mark.usefixtures("every_layer_gains")
def test_the_cascade_equals_the_libraries_own(monkeypatch):
    """Rebuild the forecast from the fitted library models, with the stored weights."""
    forests, boosters = [], []
    for name, kept in [("export_forest", forests), ("export_lightgbm", boosters)]:
        export = getattr(learners, name)
        monkeypatch.setattr(learners, name, lambda m, kept=kept, export=export: kept.append(m) or export(m))
    options = {"learners": ["random_forest", "lightgbm"], "evolve": False}
    with joblib.parallel_config(backend="sequential"):
        calibrated, _ = EvolutionaryCascade(**QUICK, **options).fit_examples(TRAIN)
    cascade, x, chances = calibrated.parts[0], TEST.x, []
    for n, layer in enumerate(cascade.layers):
        if n:
            x = np.column_stack([TEST.x * cascade.scales[n - 1], chances[-1]])
        floor = layer.parts[0].floor
        vote = np.mean([m.predict_proba(x)[:, 1] for m in forests[2 * n : 2 * n + 2]], 0).clip(
            floor, 1 - floor
        )
        boosted = np.mean([m.predict(x, raw_score=True) for m in boosters[2 * n : 2 * n + 2]], 0)
        chances.append(sigmoid(np.dot(layer.weights, [np.log(vote / (1 - vote)), boosted]) + layer.intercept))
    np.testing.assert_allclose(sigmoid(cascade.margin(TEST.x)), np.mean(chances, 0), rtol=0, atol=1e-6)


@pytest.mark.usefixtures("every_layer_gains")
def test_features_are_weighted_by_importance_unless_that_is_off():
    def scale(**options):
        predictor, _ = EvolutionaryCascade(**QUICK, learners=["xgboost"], **options).fit_examples(TRAIN)
        return predictor.parts[0].scales[0]

    weighted = scale()
    assert weighted[0] == 1 > 3 * weighted[3:].max()
    assert scale(feature_weighting=False).tolist() == [1] * 5


def test_noise_earns_no_score():
    noise = Examples(TRAIN.x, np.random.default_rng(5).integers(2, size=800), TRAIN.weight)
    _, details = EvolutionaryCascade(trees=12, folds=3, learners=["extra_trees"]).fit_examples(noise)
    assert max(layer["score"] for layer in details["layers"]) < 0.57


def test_the_model_depends_on_neither_row_order_nor_threads():
    together = EvolutionaryCascade(**QUICK, evolve=False).fit(TRAIN.x, TRAIN.y)
    with joblib.parallel_config(backend="sequential"):
        alone = EvolutionaryCascade(**QUICK, evolve=False).fit(TRAIN.x[::-1], TRAIN.y[::-1])
    assert artifact.dump(together.predictor_) == artifact.dump(alone.predictor_)


def test_a_sampled_rare_class_keeps_its_real_rate(monkeypatch):
    monkeypatch.setattr(daee, "_MOST_ROWS", 2000)
    population = shoppers(30_000, 2, offset=-5)
    predictor, details = EvolutionaryCascade(**QUICK).fit_examples(sample(population, 5000, 0))
    assert details["rows_used"] == 2000
    assert sigmoid(predictor.margin(population.x)).mean() == pytest.approx(population.y.mean(), rel=0.15)


AWKWARD = {
    "constant": np.ones((8, 2)),
    "all gaps": np.full((8, 1), np.nan),
    "gap or one value": np.array([[np.nan], [1.0]] * 4),
    "no signal": np.repeat([[0.0], [1.0]], 4, axis=0),
    "past float32": np.array([[1e300, 1e-300], [-1e300, 2e-300]] * 4),
    "two of each class": np.arange(4.0)[:, None],
}


@pytest.mark.parametrize("x", AWKWARD.values(), ids=AWKWARD)
def test_every_learner_survives_awkward_columns(x):
    model = EvolutionaryCascade(trees=3, folds=2, max_layers=2, evolve=False).fit(x, np.arange(len(x)) % 2)
    assert np.isfinite(model.decision_function(x)).all()
    assert len(json.loads(json.dumps(model.details_, allow_nan=False))["learners"]) == 7


@pytest.mark.parametrize("name", learners.LEARNERS)
def test_each_learner_finds_the_signal_out_of_fold(name):
    member = members.fit_member(name, TRAIN, draw_folds(TRAIN.y, 2, 0), seed=0, trees=30)
    assert (
        0.75 < roc_auc_score(TRAIN.y, member.held) < roc_auc_score(TRAIN.y, member.predictor.margin(TRAIN.x))
    )
    assert member.importance.argmax() == 0
    assert member.importance.sum() == pytest.approx(1)


def evolves_to_the_best(seed):
    pairs = np.random.default_rng(seed).normal(size=(7, 7))
    asked = []

    def fitness(subset):
        asked.append(tuple(subset))
        return pairs[np.ix_(subset, subset)].sum()

    found, _ = evolve_subset(fitness, 7, 20, 20, seed)
    assert len(asked) == len(set(asked))
    return tuple(found) == max((c for size in range(1, 8) for c in combinations(range(7), size)), key=fitness)


def test_evolution_nearly_always_finds_the_best_subset_and_scores_each_once():
    assert sum(map(evolves_to_the_best, range(20))) >= 18


def test_the_options_are_the_arguments_and_are_bounded():
    assert EvolutionaryCascade().get_params() == CascadeOptions().model_dump() | {"random_state": 0}
    assert CascadeOptions(learners=list(learners.LEARNERS)).learners == list(learners.LEARNERS)
    with pytest.raises(ValidationError, match="learners"):
        EvolutionaryCascade(learners=[]).fit(TRAIN.x, TRAIN.y)

import json

import numpy as np
import pytest

from buycast_models.errors import DataError
from buycast_models.features.posts.text import MOST_CHARACTERS
from buycast_models.simulation import social_posts
from tests.posts import reloaded, simulated

ODD_POSTS = ["", None, " \n", "😍😍", "\ud83d", "a\0b", "很好吃", 42, "x" * 10**6, "so late " * 10**5]


@pytest.fixture
def model():
    return simulated().model


def test_any_post_scores_with_reasons(model):
    scores = model.score([{"text": text} for text in ODD_POSTS], reasons=2)

    assert [sum(row.values()) for row in scores["probabilities"]] == pytest.approx([1] * len(ODD_POSTS))
    assert set(scores["label"]) <= set(model.decision.names)
    assert scores["reasons"][0] == []
    assert json.dumps(scores, allow_nan=False, ensure_ascii=False).encode()
    assert model.score([]) == {"label": [], "probabilities": []}


def test_only_the_start_of_a_long_post_is_read(model):
    start = ("love it " * 1000)[:MOST_CHARACTERS]
    assert model.score([{"text": start + "broken " * 1000}]) == model.score([{"text": start}])


@pytest.mark.parametrize("row", [{"post": "hi"}, {"text": ["hi"]}, {"text": True}, {"text": float("nan")}])
def test_a_fault_names_its_row_and_field(model, row):
    with pytest.raises(DataError, match=r"rows\[1\].*text"):
        model.score([model.example(), row])


def test_the_customer_comes_back_first_and_changes_nothing(model):
    scores = model.score([{"TEXT": "my lamp arrived broken", "customer_id": 17850.0}])

    assert next(iter(scores.items())) == ("customer_id", ["17850"])
    assert scores["label"] == ["complains"]
    assert scores["probabilities"] == model.score([{"text": "my lamp arrived broken"}])["probabilities"]


def test_a_reason_is_what_the_model_loses_without_the_word(model):
    ((first, second),) = model.score([{"text": "lamp is broken"}], reasons=2)["reasons"]
    logits = model.margin(["lamp is broken", "lamp is"])
    evidence = logits[:, model.decision.names.index("complains")] - logits.mean(axis=1)

    assert (first["feature"], first["text"], first["direction"]) == ("broken", 'says "broken"', "up")
    assert first["effect"] == pytest.approx(evidence[0] - evidence[1])
    assert first["effect"] > abs(second["effect"])


def test_a_stored_model_scores_the_same_in_any_batch(model):
    rows = social_posts(1100, seed=1).to_dicts()
    assert reloaded(model).score(rows)["probabilities"][-1:] == model.score(rows[-1:])["probabilities"]


def test_drift_is_low_on_like_posts_and_high_on_others(model):
    posts = social_posts(1000, seed=1)
    alike = model.drift(posts.to_dicts())
    other = model.drift([{"text": f"worst {number}"} for number in np.arange(1000)])

    assert max(alike["scores"], *alike["features"].values()) < 0.25
    assert min(other["scores"], *other["features"].values()) > 1

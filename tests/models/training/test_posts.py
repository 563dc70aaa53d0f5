import json

import numpy as np
import polars as pl
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast_models import artifact
from buycast_models.errors import DataError
from buycast_models.evaluation.classes import macro_f1
from buycast_models.simulation import social_posts
from buycast_models.training.posts import candidates
from buycast_models.training.posts import rows as post_rows
from buycast_models.training.posts import trainer as posts
from buycast_models.training.posts.rows import Posts
from buycast_models.training.posts.selection import choose_bias, choose_stack
from tests.posts import (
    MULTILINGUAL,
    downloaded,
    encoder_folder,
    reloaded,
    simulated,
    spec_for,
    table_of,
    trained_on,
)
from tests.real_data import real_file


def note_of(result, name):
    return next(row for row in result.leaderboard if row["name"] == name).get("note")


def real_posts(file, text, label, rows):
    table = pl.read_csv(real_file(file), infer_schema=False).select(text=text, behavior=label)
    return table.sample(rows, seed=0)


def test_the_report_holds_on_new_posts():
    result, later = simulated(), social_posts(2000, seed=1)
    judged = posts.judge(result.model, spec_for(later), later)

    assert judged["macro_f1"] == pytest.approx(result.metrics["macro_f1"], abs=0.04)
    assert judged["macro_f1"] > 0.9 > 0.2 > result.baseline["macro_f1"]
    assert judged["calibration_error"] < 0.05
    assert result.validation["rows"] == result.baseline["rows"] == 600
    assert note_of(result, "sentence_encoder") == "BUYCAST_TEXT_ENCODER is off"
    assert json.dumps(
        {name: value for name, value in vars(result).items() if name != "model"}, allow_nan=False
    )


def test_row_order_and_customer_ids_do_not_change_the_model():
    table = social_posts(600).with_columns(pl.col("customer_id").str.replace("C", "other")).reverse()
    assert artifact.dump(trained_on(table).model) == artifact.dump(simulated().model)


def test_repeated_posts_with_random_labels_show_no_skill():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("abcdefghijklmnop "), 30)) for _ in range(200)]
    pairs = [(text, str(rng.integers(2))) for text in texts]
    copies = [(spelling, label) for text, label in pairs for spelling in (text, text.upper(), f" {text}")]
    assert trained_on(table_of(copies)).metrics["accuracy"] < 0.62


@given(st.lists(st.tuples(st.text("abAB", max_size=3), st.integers(0, 2)), min_size=1), st.integers(0, 9))
@settings(derandomize=True, deadline=None)
def test_equal_texts_share_a_part(pairs, seed):
    texts, y = zip(*pairs, strict=True)
    parts = Posts(list(texts), np.array(y), ["x", "y", "z"]).deal(5, seed)
    assert len(set(zip(map(str.lower, texts), parts, strict=True))) == len(set(map(str.lower, texts)))


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([(f"post {n}", "spam" if n < 3 else "ab"[n % 2]) for n in range(50)], r"needs 5 .* 'spam' \(3\)"),
        ([(f"post {n % 2}", "ab"[n % 2]) for n in range(50)], r"different posts .* 'a' \(1\), 'b' \(1\)"),
        ([(f"post {n}", "a") for n in range(50)], r"one class only, 'a' \(50 rows\)"),
        ([(f"post {n}", None) for n in range(50)], "has no labels"),
        ([(f"post {n}", f"c{n % 101}") for n in range(999)], "has 101 classes and the limit is 100"),
        ([(f"post {n}", f"c{n}") for n in range(5000)], "has 5000 classes"),
    ],
)
def test_classes_that_cannot_be_learnt_are_named(pairs, message):
    with pytest.raises(DataError, match=message):
        trained_on(table_of(pairs))


def test_the_smallest_table_trains_with_gaps_and_warnings():
    good = [(text, "1") for text in ("好吃", "很好吃", "好吃极了", "真好吃")] + [("👍", "1.0")]
    bad = [(text, "0") for text in ("太慢", "太慢了", "送得太慢", "太慢太慢", None)]
    result = trained_on(table_of([*good, *bad, ("unread", None), ("unread", "NaN")]))

    assert result.model.score([{"text": "非常好吃"}, {"text": "实在太慢"}])["label"] == ["1", "0"]
    assert "2 rows have no class" in result.warnings[0]
    assert "'0' (5), '1' (5)" in result.warnings[1]


def test_a_hundred_classes():
    names = [chr(0x4E00 + n) for n in range(100)]
    result = trained_on(table_of([(f"{name} number {n}", name) for name in names for n in range(6)]))
    assert result.metrics["macro_f1"] > 0.95


@pytest.mark.parametrize("limit", ["posts", "characters"])
def test_a_sample_past_the_limits_keeps_the_rare_class(monkeypatch, limit):
    if limit == "posts":
        monkeypatch.setattr(posts, "_MOST_POSTS", 300)
    else:
        monkeypatch.setattr(post_rows, "_MOST_TEXT", 12_000)
    rare = table_of([(f"win {n} prizes", "spam") for n in range(6)])
    result = trained_on(pl.concat([social_posts(5000).drop("customer_id"), rare]))

    assert result.details["classes"]["spam"] == 6
    assert sum(result.details["classes"].values()) < 400
    assert "of the 5006 labelled posts" in result.warnings[0]


def test_judging_skips_unknown_classes_and_waits_for_two_known_ones():
    table = table_of([("love it", "Praises"), ("win prizes", "spam")] * 5)
    more = pl.concat([table, table_of([("broken", "complains")])])

    assert posts.judge(simulated().model, spec_for(table), table) is None
    assert posts.judge(simulated().model, spec_for(table), table.clear()) is None
    assert posts.judge(simulated().model, spec_for(more), more)["rows"] == 6


def test_selection_drops_noise_and_the_bias_serves_rare_classes():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(6000, 3)) + np.array([2.5, 0, -1])
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    bias = choose_bias(logits[:2000], y[:2000])
    plain, biased = (macro_f1(y[2000:], (logits[2000:] + shift).argmax(axis=1)) for shift in (0, bias))

    assert list(choose_stack([logits, rng.normal(size=logits.shape)], y).weights) == [0]
    assert biased > plain + 0.03


def test_training_goes_on_without_an_encoder_that_does_not_run(tmp_path):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx" / "model_quantized.onnx").write_text("not a network")
    assert "has no tokenizer.json" in note_of(trained_on(social_posts(60), tmp_path), "sentence_encoder")

    (tmp_path / "tokenizer.json").write_text("{}")
    result = trained_on(social_posts(60), tmp_path)
    assert "does not run as an encoder" in note_of(result, "sentence_encoder")
    assert result.details["pretrained"] == []


def test_the_encoder_helps_in_english_and_travels_with_the_version():
    table = real_posts("airline_tweets.csv.gz", "text", "airline_sentiment", 700)
    result = trained_on(table, encoder_folder())
    losses = {row["name"]: row["log_loss"] for row in result.leaderboard}
    texts = [*table["text"][:30], "", "😍", "[SEP] \0", "so late " * 10**4]
    together = reloaded(result.model).score([{"text": text} for text in texts])["probabilities"]

    assert losses["blend"] < losses["tf_idf"] - 0.03
    assert together == [result.model.score([{"text": text}])["probabilities"][0] for text in texts]
    assert len(artifact.dump(result.model)[1]) == 2
    assert result.model.score([{"text": "thanks for the flight"}], 1)["reasons"][0][0]["feature"] == "thanks"


def test_chinese_reviews_get_the_multilingual_encoder(monkeypatch):
    downloaded(MULTILINGUAL, "tokenizer.json", "config.json", "model.safetensors")
    monkeypatch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)
    result = trained_on(real_posts("waimai.csv.gz", "comment", "sentiment", 3200), encoder="")
    losses = {row["name"]: row["log_loss"] for row in result.leaderboard}

    assert result.details["pretrained"] == [MULTILINGUAL]
    assert losses["blend"] < losses["tf_idf"] - 0.01
    assert result.metrics["macro_f1"] > 0.85
    assert result.validation["rows"] == pytest.approx(640, abs=5)
    assert reloaded(result.model).score([{"text": "非常好吃"}, {"text": "又冷又难吃"}])["label"] == ["1", "0"]


def test_too_many_tokens_leave_the_mean_vector_alone(monkeypatch):
    monkeypatch.setattr(candidates, "_MOST_TOKEN_CELLS", 1000)
    result = trained_on(social_posts(60), encoder_folder())
    losses = {row["name"]: row["log_loss"] for row in result.leaderboard}

    assert "too many tokens" in note_of(result, "token_network")
    assert losses["sentence_encoder"] < result.baseline["log_loss"]

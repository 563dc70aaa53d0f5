import json

import pytest

from buycast_models.features.posts.sentence_encoder import SentenceEncoder
from buycast_models.pretrained import Pretrained, UnavailableError
from buycast_models.simulation import social_posts
from buycast_models.training.posts.bert import bert_network
from buycast_models.training.posts.encoders import choose_encoder, load_encoder
from tests.posts import MULTILINGUAL, downloaded, encoder_folder

ENGLISH = "Xenova/all-MiniLM-L6-v2"


@pytest.mark.parametrize(
    ("texts", "model"),
    [
        (social_posts(50)["text"].to_list(), ENGLISH),
        (["", "👍", "123"], ENGLISH),
        (["很好吃,送得也快", "太慢了 the end"] + ["不错"] * 8, MULTILINGUAL),
        (["No me gusta, la lámpara llegó rota y nadie contesta a mis correos"], MULTILINGUAL),
        (["Die Lampe kam kaputt an, also will ich mein Geld zurück"], MULTILINGUAL),
        (["Лампа пришла разбитой"], MULTILINGUAL),
    ],
)
def test_the_default_encoder_follows_the_language(texts, model):
    assert choose_encoder(Pretrained(text_encoder=""), texts)[0] == model


def test_a_named_encoder_serves_every_language():
    settings = Pretrained(text_encoder="mine", text_encoder_file="net.onnx")
    assert choose_encoder(settings, ["很好吃"]) == ("mine", "net.onnx")


def test_a_converted_bert_agrees_with_its_published_onnx_form():
    folder = downloaded("sentence-transformers/all-MiniLM-L6-v2", "config.json", "model.safetensors")
    published = load_encoder(Pretrained(), str(encoder_folder()), "onnx/model_quantized.onnx", [])
    config = json.loads((folder / "config.json").read_text())
    converted = SentenceEncoder(bert_network(folder / "model.safetensors", config, 1), published.tokenizer)
    texts = ["my lamp arrived broken", "does the tent come in blue?", "so late " * 200]
    likeness = converted.read(texts) @ published.read(texts).T

    assert likeness.diagonal().min() > 0.95
    assert likeness[0, 1] < 0.5


def test_a_vocabulary_cut_to_a_script_reads_it_as_before():
    folder = downloaded(MULTILINGUAL, "tokenizer.json", "config.json", "model.safetensors")
    texts, other = ["Лампа пришла разбитой, 2 раза 😡", "Отличная доставка!"], ["非常好吃, good"]
    own, also, wider = (
        load_encoder(Pretrained(), str(folder), "model.safetensors", seen)
        for seen in (texts, texts[:1], texts + other)
    )

    assert (own.read(texts) == wider.read(texts)).all()
    assert own.token_count(other[0]) > wider.token_count(other[0])
    assert len(own.network) < len(wider.network) / 2
    assert own.network is also.network


def test_weights_of_another_architecture_are_refused(tmp_path):
    (tmp_path / "model.safetensors").touch()
    (tmp_path / "tokenizer.json").write_text('{"model": {}, "added_tokens": []}')
    (tmp_path / "config.json").write_text('{"model_type": "mpnet"}')
    with pytest.raises(UnavailableError, match="not a plain BERT"):
        load_encoder(Pretrained(), str(tmp_path), "model.safetensors", [])

"""Which sentence encoder suits the posts, and loading it."""

import json
import re
from collections.abc import Sequence

from buycast_models.features.posts.sentence_encoder import SentenceEncoder
from buycast_models.pretrained import Pretrained, UnavailableError
from buycast_models.training.posts.bert import bert_network
from buycast_models.training.posts.vocabulary import for_scripts_of

_ENGLISH = "Xenova/all-MiniLM-L6-v2"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "model.safetensors"
# These make a fifth of the words in English posts, and no other language shares more than one or two.
_ENGLISH_WORD = re.compile("the|and|you|your|my|it|this|that|with|not|have|but|are|they|from|to|is|for|of")
_LEAST_ENGLISH_SHARE = 0.1
_POSTS_LOOKED_AT = 2000
# The top layers serve what the encoder was trained for, and those below them tell classes apart better.
_DEPTH = 0.75


def choose_encoder(settings: Pretrained, texts: Sequence[str]) -> tuple[str, str]:
    """The model and its network's file. Doubt favours the multilingual one, which also knows English."""
    if settings.text_encoder:
        return settings.text_encoder, settings.text_encoder_file
    words = re.findall(r"[^\W\d_]+", " ".join(texts[:_POSTS_LOOKED_AT]).casefold())
    english = sum(bool(_ENGLISH_WORD.fullmatch(word)) for word in words) >= _LEAST_ENGLISH_SHARE * len(words)
    return (_ENGLISH, settings.text_encoder_file) if english else _MULTILINGUAL


def load_encoder(settings: Pretrained, model: str, file: str, texts: Sequence[str]) -> SentenceEncoder:
    network, tokenizer = settings.file(model, file), settings.file(model, "tokenizer.json").read_bytes()
    config = settings.file(model, "config.json") if file.endswith(".safetensors") else None
    try:
        if config:
            tokenizer, kept = for_scripts_of(texts, tokenizer)
            data = bert_network(network, json.loads(config.read_bytes()), _DEPTH, kept)
        encoder = SentenceEncoder(data if config else network.read_bytes(), tokenizer)
        encoder.read(["a trial"])
    # The errors of ONNX Runtime and safetensors have no narrower base class.
    except Exception as error:
        raise UnavailableError(f"{model} does not run as an encoder ({error!s:.200})") from error
    return encoder

"""What each algorithm tries on posts, and the pretrained models that it reads them with."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from safetensors import numpy as safetensors
from safetensors import safe_open

from buycast_models.algorithms.text_linear import (
    fit_naive_bayes_weighted,
    fit_tf_idf,
    fit_token_means,
    fit_vectors,
)
from buycast_models.algorithms.token_network import fit_token_network
from buycast_models.errors import DataError
from buycast_models.features.posts.backbones import FAMILIES, Backbone, require_torch
from buycast_models.features.posts.byte_maps import ByteMaps
from buycast_models.features.posts.ngrams import Ngrams
from buycast_models.features.posts.tokens import TokenEncoder
from buycast_models.pretrained import Pretrained, UnavailableError
from buycast_models.scorers.text import Reader
from buycast_models.tasks.social_behavior import TASK
from buycast_models.tasks.spec import Spec
from buycast_models.training.posts.encoders import choose_encoder, load_encoder

_ENCODER, _TOKEN_NETWORK = "sentence_encoder", "token_network"
_MOST_TOKEN_CELLS = 200_000_000
_ARCHITECTURE = re.compile(rf"({'|'.join(FAMILIES)})\d+")
_IMAGENET_LAYERS = ("pre_logits.", "head.", "classifier.", "fc.")


@dataclass(frozen=True)
class PostCandidate:
    name: str
    reader: Reader
    # From the reader's rows, their classes and the number of classes to a predictor of logits.
    fit: Callable[[Any, np.ndarray, int], Any]


@dataclass
class Lineup:
    """The candidates, cheapest to score first."""

    candidates: list[PostCandidate]
    # The names of the pretrained models in use.
    pretrained: list[str] = field(default_factory=list)
    # Why a candidate cannot run here, by its name.
    absent: dict[str, str] = field(default_factory=dict)


def candidates_for(spec: Spec, texts: Sequence[str]) -> Lineup:
    settings = Pretrained()
    return _auto(settings, texts, spec.seed) if spec.algorithm == "auto" else _cnn_ensemble(settings, spec)


def _auto(settings: Pretrained, texts: Sequence[str], seed: int) -> Lineup:
    def candidate(name: str, reader: Reader, fit: Callable[..., Any]) -> PostCandidate:
        return PostCandidate(name, reader, partial(fit, seed=seed))

    ngrams = Ngrams()
    counting = [
        candidate("tf_idf", ngrams, fit_tf_idf),
        candidate("naive_bayes_weighted", ngrams, fit_naive_bayes_weighted),
    ]
    model, file = choose_encoder(settings, texts)
    if model.casefold() == "off":
        return Lineup(counting, absent={_ENCODER: "BUYCAST_TEXT_ENCODER is off"})
    try:
        encoder = load_encoder(settings, model, file, texts)
    except UnavailableError as why:
        return Lineup(counting, absent={_ENCODER: f"{why}; BUYCAST_TEXT_ENCODER can name a local folder"})
    if sum(map(encoder.token_count, texts)) * encoder.read([""]).size > _MOST_TOKEN_CELLS:
        absent = {_TOKEN_NETWORK: "the posts have too many tokens to hold a vector for each"}
        return Lineup([*counting, candidate(_ENCODER, encoder, fit_vectors)], [model], absent)
    tokens = TokenEncoder(encoder)
    reading = [
        candidate(_ENCODER, tokens, fit_token_means),
        candidate(_TOKEN_NETWORK, tokens, fit_token_network),
    ]
    return Lineup(counting + reading, [model])


def _cnn_ensemble(settings: Pretrained, spec: Spec) -> Lineup:
    require_torch()
    method = TASK.algorithms[spec.algorithm].build(spec.options, spec.seed)
    try:
        backbones = [load_backbone(settings, name) for name in settings.cnn_backbones]
    except UnavailableError as why:
        raise DataError(
            f"cnn_ensemble lacks a backbone: {why}. Set BUYCAST_CNN_BACKBONES to local folders or to other "
            "models, such as timm/resnet18.a1_in1k,timm/densenet201.tv_in1k"
        ) from why
    candidate = PostCandidate(spec.algorithm, ByteMaps(backbones, method.map_size), method.fit)
    return Lineup([candidate], settings.cnn_backbones)


def load_backbone(settings: Pretrained, model: str) -> Backbone:
    """Without its ImageNet classifier, which is not used and is six sevenths of VGG19."""
    config = json.loads(settings.file(model, "config.json").read_bytes())
    if not (known := _ARCHITECTURE.fullmatch(config.get("architecture", ""))):
        raise UnavailableError(f"{model} is not a plain VGG, DenseNet or ResNet in timm's format")
    with safe_open(settings.file(model, "model.safetensors"), "np") as file:
        names = file.keys()
        layers = {name: file.get_tensor(name) for name in names if not name.startswith(_IMAGENET_LAYERS)}
    pictures = config["pretrained_cfg"]
    return Backbone(known[1], safetensors.save(layers), pictures["mean"], pictures["std"])

"""Training on posts, and the pretrained models that tests use."""

from functools import cache

import polars as pl
import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from buycast_models import artifact
from buycast_models.pretrained import Pretrained, UnavailableError
from buycast_models.simulation import social_posts
from buycast_models.tasks.base import TableSummary
from buycast_models.tasks.social_behavior import TASK
from buycast_models.tasks.spec import Spec
from buycast_models.training.posts.trainer import train
from tests.real_data import require

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def spec_for(table, **fields):
    spec = Spec(**{"task": TASK.name, "target": "behavior", **fields})
    return TASK.prepare(spec, TableSummary(table.height, table.columns))


def trained_on(table, encoder="off", backbones="", **fields):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BUYCAST_TEXT_ENCODER", str(encoder))
        patch.setenv("BUYCAST_CNN_BACKBONES", backbones)
        return train(spec_for(table, **fields), table)


@cache
def simulated():
    """A model of n-grams alone."""
    return trained_on(social_posts(600))


def table_of(pairs):
    return pl.DataFrame(pairs, schema={"text": pl.String, "behavior": pl.String}, orient="row")


def reloaded(model):
    data, assets = artifact.dump(model)
    return artifact.load(data, assets.__getitem__)


@cache
def downloaded(model, *files):
    """The folder of a model in the user's Hugging Face cache, which outlasts the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)
        try:
            paths = [Pretrained().file(model, name) for name in files]
        except UnavailableError as why:
            require(False, f"a pretrained model: {why}")
    return paths[0].parent


def encoder_folder():
    return downloaded("Xenova/all-MiniLM-L6-v2", "tokenizer.json", "onnx/model_quantized.onnx")


def backbone_folder(name):
    return downloaded(f"timm/{name}", "config.json", "model.safetensors")

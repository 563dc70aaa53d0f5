"""Pretrained models. Whoever runs the service names them; a training job cannot."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_PATIENCE_SECONDS = 5


class UnavailableError(Exception):
    """A pretrained model cannot be used on this machine. The message says why."""


class Pretrained(BaseSettings):
    """Each setting is an environment variable. A model is a Hugging Face name or a local folder."""

    model_config = SettingsConfigDict(env_prefix="BUYCAST_", env_ignore_empty=True)

    # Downloads go in here, unless HF_HOME or HF_HUB_CACHE names a place.
    data_dir: Path = Path("buycast-data")
    # The sentence encoder of `auto`, or `off`. By default, one that suits the posts' language.
    text_encoder: str = ""
    # Its network, beside a tokenizer.json: an ONNX file, or a BERT's safetensors with a config.json.
    text_encoder_file: str = "onnx/model_quantized.onnx"
    # The networks of `cnn_ensemble`, with commas between. Each has timm's config.json and model.safetensors.
    cnn_backbones: Annotated[list[str], NoDecode] = Field(
        ["timm/vgg19.tv_in1k", "timm/densenet201.tv_in1k"], min_length=1
    )

    @field_validator("cnn_backbones", mode="before")
    @classmethod
    def _split(cls, names: object) -> object:
        return [name.strip() for name in names.split(",")] if isinstance(names, str) else names

    def file(self, model: str, name: str) -> Path:
        """One of a model's files. The network is used only for a file that is not yet here."""
        if not Path(model).is_dir():
            return self._download(model, name)
        if not (path := Path(model, name)).is_file():
            raise UnavailableError(f"the folder {model} has no {name}")
        return path

    def _download(self, model: str, name: str) -> Path:
        import huggingface_hub as hub

        placed = os.environ.get("HF_HOME") or os.environ.get("HF_HUB_CACHE")
        folder = None if placed else self.data_dir / "pretrained"
        try:
            path = hub.try_to_load_from_cache(model, name, cache_dir=folder)
            if not isinstance(path, str):
                # Ask once first: with no network, a download keeps trying for most of a minute.
                hub.get_hf_file_metadata(hub.hf_hub_url(model, name), timeout=_PATIENCE_SECONDS)
                path = hub.hf_hub_download(model, name, cache_dir=folder)
        # The hub's releases use different HTTP clients, whose errors share no base class.
        except Exception as error:
            raise UnavailableError(
                f"{model} is no folder, and its {name} could not be downloaded ({type(error).__name__})"
            ) from error
        return Path(path)

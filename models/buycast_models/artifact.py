"""Fitted models as data: arrays and JSON in one safetensors file, so that loading runs no stored code."""

import hashlib
import json
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, dataclass_transform

import numpy as np
from safetensors import numpy as safetensors

from buycast_models.errors import ArtifactError

FORMAT = 1
_PACKAGES = ("features", "predictors", "scorers")
_classes: dict[str, type] = {}
T = TypeVar("T")


@dataclass_transform()
def stored(tag: str) -> Callable[[type[T]], type[T]]:
    """Make a dataclass storable. Its tag and field names are the format: add fields with defaults only.

    A field holds a plain numeric array, JSON values, another stored object, lists or dicts of these, or
    `bytes`, which are kept apart as an asset that versions share. Derived state is a `cached_property`.
    """

    def register(cls: type[T]) -> type[T]:
        _classes[tag] = cls
        cls.artifact_tag = tag  # type: ignore[attr-defined]
        return dataclass(eq=False, repr=False)(cls)

    return register


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def dump(root: object) -> tuple[bytes, dict[str, bytes]]:
    """The artifact, and the assets that it names by checksum."""
    arrays: dict[str, np.ndarray] = {}
    assets: dict[str, bytes] = {}

    def pack(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name = str(len(arrays))
            arrays[name] = np.ascontiguousarray(value)
            return {"array": name}
        if isinstance(value, bytes):
            assets[name := checksum(value)] = value
            return {"asset": name}
        if hasattr(value, "artifact_tag"):
            return {
                "class": value.artifact_tag,
                "fields": {f.name: pack(getattr(value, f.name)) for f in fields(value)},
            }
        if isinstance(value, dict):
            return {"items": [[pack(key), pack(item)] for key, item in value.items()]}
        if isinstance(value, list | tuple):
            return [pack(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    tree = json.dumps({"format": FORMAT, "root": pack(root)}).encode()
    return safetensors.save({**arrays, "tree": np.frombuffer(tree, np.uint8)}), assets


def load(data: bytes, asset: Callable[[str], bytes]) -> Any:
    """Rebuild what `dump` was given. `asset` returns an asset's bytes by checksum."""
    _import_stored_classes()
    arrays = safetensors.load(data)
    tree = json.loads(arrays["tree"].tobytes())
    if tree["format"] > FORMAT:
        raise ArtifactError(f"it has format {tree['format']}, from a newer release; upgrade buycast")

    def unpack(value: Any) -> Any:
        match value:
            case list():
                return [unpack(item) for item in value]
            case {"array": name}:
                return np.require(arrays[name], requirements=["C", "A", "W"])
            case {"asset": name}:
                return asset(name)
            case {"items": items}:
                return {unpack(key): unpack(item) for key, item in items}
            case {"class": tag, "fields": packed}:
                if tag not in _classes or packed.keys() - {f.name for f in fields(_classes[tag])}:
                    raise ArtifactError(f"it holds a {tag!r} from a newer release; upgrade buycast")
                return _classes[tag](**{name: unpack(item) for name, item in packed.items()})
        return value

    return unpack(tree["root"])


@cache
def _import_stored_classes() -> None:
    for name in _PACKAGES:
        package = import_module(f"buycast_models.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)

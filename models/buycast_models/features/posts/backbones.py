"""The convolutional layers of VGG, DenseNet and ResNet, run on weights under timm's names.

These few lines stand in for timm, which would bring torchvision. Depth is read from the names.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.util import find_spec
from itertools import count, takewhile
from typing import Any

import numpy as np

from buycast_models.artifact import stored
from buycast_models.errors import DataError

Tensor = Any


def require_torch() -> None:
    if find_spec("torch") is None:
        raise DataError(
            'cnn_ensemble needs PyTorch, which is not installed; run pip install ".[cnn]" in a clone of '
            "buycast, or use the algorithm auto"
        )


@stored("backbone")
class Backbone:
    family: str  # a key of FAMILIES
    weights: bytes  # safetensors
    # Of each colour in the pictures that it was trained on.
    mean: list[float]
    deviation: list[float]

    def features(self, maps: np.ndarray) -> np.ndarray:
        """The last layer's channels, averaged over each grey map of bytes."""
        require_torch()
        import torch

        torch.set_num_threads(1)
        grey = torch.from_numpy(maps)[:, None] / 255
        pictures = (grey - torch.tensor(self.mean)[:, None, None]) / torch.tensor(self.deviation)[
            :, None, None
        ]
        with torch.inference_mode():
            pictures = pictures.contiguous(memory_format=torch.channels_last)
            return FAMILIES[self.family](self._layers, pictures).mean(dim=(2, 3)).numpy()

    @cached_property
    def _layers(self) -> "_Layers":
        return _Layers(self.weights)


class _Layers:
    def __init__(self, weights: bytes) -> None:
        import torch
        from safetensors.torch import load

        self.torch, self.f = torch, torch.nn.functional
        self.tensors = {
            name: tensor.contiguous(memory_format=torch.channels_last) if tensor.ndim == 4 else tensor
            for name, tensor in load(weights).items()
        }

    def has(self, name: str) -> bool:
        return f"{name}.weight" in self.tensors

    def numbered(self, prefix: str, first: int, member: str) -> Iterator[str]:
        return takewhile(lambda name: self.has(f"{name}.{member}"), (f"{prefix}{n}" for n in count(first)))

    def conv(self, name: str, x: Tensor, stride: int = 1) -> Tensor:
        weight = self.tensors[f"{name}.weight"]
        return self.f.conv2d(x, weight, self.tensors.get(f"{name}.bias"), stride, weight.shape[-1] // 2)

    def norm(self, name: str, x: Tensor) -> Tensor:
        parts = ("running_mean", "running_var", "weight", "bias")
        return self.f.batch_norm(x, *(self.tensors[f"{name}.{part}"] for part in parts))

    def stem(self, conv: str, norm: str, x: Tensor) -> Tensor:
        return self.f.max_pool2d(self.norm(norm, self.conv(conv, x, 2)).relu(), 3, 2, 1)


def _vgg(net: _Layers, x: Tensor) -> Tensor:
    """Simonyan and Zisserman, 2015. A ReLU takes up one number, and a pooling layer one more."""
    at = 0
    while net.has(f"features.{at}"):
        x = net.conv(f"features.{at}", x).relu()
        at += 2
        if not net.has(f"features.{at}"):
            x = net.f.max_pool2d(x, 2)
            at += 1
    return x


def _densenet(net: _Layers, x: Tensor) -> Tensor:
    """Huang and others, 2017."""
    x = net.stem("features.conv0", "features.norm0", x)
    for block in range(1, 5):
        for layer in net.numbered(f"features.denseblock{block}.denselayer", 1, "conv1"):
            grown = x
            for step in (1, 2):
                grown = net.conv(f"{layer}.conv{step}", net.norm(f"{layer}.norm{step}", grown).relu())
            x = net.torch.cat([x, grown], dim=1)
        if block < 4:
            name = f"features.transition{block}"
            x = net.f.avg_pool2d(net.conv(f"{name}.conv", net.norm(f"{name}.norm", x).relu()), 2)
    return net.norm("features.norm5", x).relu()


def _resnet(net: _Layers, x: Tensor) -> Tensor:
    """He and others, 2016, with the stride on a block's first 3 x 3 convolution."""
    x = net.stem("conv1", "bn1", x)
    for stage in range(1, 5):
        for place, block in enumerate(net.numbered(f"layer{stage}.", 0, "conv1")):
            stride, steps = 2 if stage > 1 and not place else 1, 3 if net.has(f"{block}.conv3") else 2
            change = x
            for step in range(1, steps + 1):
                change = net.conv(f"{block}.conv{step}", change, stride if step == steps - 1 else 1)
                change = net.norm(f"{block}.bn{step}", change)
                change = change.relu() if step < steps else change
            if net.has(f"{block}.downsample.0"):
                x = net.norm(f"{block}.downsample.1", net.conv(f"{block}.downsample.0", x, stride))
            x = (x + change).relu()
    return x


FAMILIES: dict[str, Callable[[_Layers, Tensor], Tensor]] = {
    "vgg": _vgg,
    "densenet": _densenet,
    "resnet": _resnet,
}

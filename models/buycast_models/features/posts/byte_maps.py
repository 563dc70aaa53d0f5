"""A post's bytes as a grey picture, seen through pretrained image networks."""

import math
from collections.abc import Sequence

import numpy as np

from buycast_models.artifact import stored
from buycast_models.features.posts.backbones import Backbone
from buycast_models.features.posts.batches import in_batches
from buycast_models.tasks.spec import Progress, no_progress

_PIXELS_AT_ONCE = 32 * 64 * 64


def byte_map(text: str, side: int) -> np.ndarray:
    """The UTF-8 bytes row by row in the smallest square that holds them, stretched to this side.

    >>> byte_map("abc", 4).tolist()
    [[97, 97, 98, 98], [97, 97, 98, 98], [99, 99, 0, 0], [99, 99, 0, 0]]
    """
    data = text.encode() or b"\0"
    width = math.isqrt(len(data) - 1) + 1
    square = np.frombuffer(data.ljust(width * width, b"\0"), np.uint8).reshape(width, width)
    nearest = np.arange(side) * width // side
    return square[np.ix_(nearest, nearest)]


@stored("byte_maps")
class ByteMaps:
    backbones: list[Backbone]
    side: int

    def read(self, texts: Sequence[str], progress: Progress = no_progress) -> np.ndarray:
        """Every backbone's features, side by side."""
        size = max(1, _PIXELS_AT_ONCE // self.side**2)
        return np.concatenate(in_batches(self._features, texts, size, progress))

    def _features(self, texts: Sequence[str]) -> np.ndarray:
        maps = np.array([byte_map(text, self.side) for text in texts])
        return np.hstack([backbone.features(maps) for backbone in self.backbones])

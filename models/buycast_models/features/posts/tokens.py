"""A vector for each token of a post, of which a sentence's vector is only the mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from buycast_models.artifact import stored
from buycast_models.features.posts.batches import in_batches
from buycast_models.features.posts.sentence_encoder import BATCH, SentenceEncoder, unit_mean
from buycast_models.tasks.spec import Progress, no_progress


@dataclass(frozen=True)
class Tokens:
    # For each post, an array with a row for each token. Half precision halves what training holds.
    vectors: np.ndarray
    means: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Tokens":
        return Tokens(self.vectors[rows], self.means[rows])


@stored("token_encoder")
class TokenEncoder:
    encoder: SentenceEncoder

    def read(self, texts: Sequence[str], progress: Progress = no_progress) -> Tokens:
        vectors, means = zip(*chain(*in_batches(self._posts, texts, BATCH, progress)), strict=True)
        return Tokens(np.fromiter(vectors, object, len(texts)), np.array(means))

    def _posts(self, texts: Sequence[str]) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(own.astype(np.float16), unit_mean(own)) for own in map(self.encoder.token_vectors, texts)]

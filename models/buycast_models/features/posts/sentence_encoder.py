"""A post's meaning as a vector, from a pretrained transformer on ONNX Runtime."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from buycast_models.artifact import stored
from buycast_models.features.posts.batches import in_batches
from buycast_models.tasks.spec import Progress, no_progress

_MOST_TOKENS = 128
BATCH = 8


def unit_mean(vectors: np.ndarray) -> np.ndarray:
    total = vectors.sum(axis=0)
    return total / np.linalg.norm(total)


@stored("sentence_encoder")
class SentenceEncoder:
    """The mean of the token vectors, at unit length (Reimers and Gurevych, Sentence-BERT, 2019)."""

    network: bytes
    tokenizer: bytes

    def read(self, texts: Sequence[str], progress: Progress = no_progress) -> np.ndarray:
        return np.concatenate(in_batches(self._means, texts, BATCH, progress))

    def token_count(self, text: str) -> int:
        return len(self._loaded.tokenizer.encode(text).ids)

    def token_vectors(self, text: str) -> np.ndarray:
        # One post a run: a quantised network scales by the range of all that it is given, padding included,
        # so in a batch each post's vector would depend on the others.
        loaded = self._loaded
        ids = np.array([loaded.tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = loaded.session.run(None, {name: given[name] for name in loaded.inputs})[0]
        return states.reshape(-1, states.shape[-1])

    def _means(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([unit_mean(self.token_vectors(text)) for text in texts])

    @cached_property
    def _loaded(self) -> "_Runtime":
        files = self.network, self.tokenizer
        runtime = _runtimes.get(files) or _runtimes.setdefault(files, _Runtime(*files))
        self.network, self.tokenizer = runtime.files
        return runtime


class _Runtime:
    def __init__(self, network: bytes, definition: bytes) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.files = network, definition
        tokenizer: Any = Tokenizer.from_str(definition.decode())
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self.inputs = [wanted.name for wanted in self.session.get_inputs()]


# The versions that a process holds share one copy of an encoder.
_runtimes: WeakValueDictionary[tuple[bytes, bytes], _Runtime] = WeakValueDictionary()

"""A BERT's published weights as a quantised ONNX network, so that running it needs no PyTorch."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_OPSET, _IR_VERSION = 23, 11
# Weights take seven bits, because with eight the sums of products overflow on processors without VNNI.
_WEIGHT_LEVELS, _WORD_LEVELS = 63, 127
_WORDS_AT_ONCE = 10_000


def bert_network(weights: Path, config: dict[str, Any], depth: float, kept: list[int] | None = None) -> bytes:
    """From one post's `input_ids` to its tokens' vectors after this share of the layers.

    `kept` gives each token's id in the published vocabulary, if that was cut down.
    """
    kind = tuple(config.get(name) for name in ("model_type", "hidden_act"))
    if kind != ("bert", "gelu") or config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("it is not a plain BERT")
    with safe_open(weights, "np") as file:
        graph = _Graph(file, config)
        x = graph.embeddings("input_ids", kept)
        for layer in range(round(depth * config["num_hidden_layers"])):
            x = graph.layer(f"encoder.layer.{layer}", x)
    return graph.serialized(x)


class _Graph:
    def __init__(self, file: Any, config: dict[str, Any]) -> None:
        self._file, self._config = file, config
        self._names = map("v{}".format, count())
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def embeddings(self, ids: str, kept: list[int] | None) -> str:
        table = self._file.get_slice("embeddings.word_embeddings.weight")
        size = table.get_shape()[0]
        # In parts, because a vocabulary of many languages is most of its model.
        parts = (table[at : min(at + _WORDS_AT_ONCE, size)] for at in range(0, size, _WORDS_AT_ONCE))
        levels, scales = map(np.concatenate, zip(*(_quantised(p, _WORD_LEVELS) for p in parts), strict=True))
        if kept:
            levels, scales = levels[kept], scales[kept]
        words = self._op("Cast", self._op("Gather", levels, ids), to=TensorProto.FLOAT)
        words = self._op("Mul", words, self._op("Gather", scales, ids))
        places = self._tensor("embeddings.position_embeddings.weight")
        places = places + self._tensor("embeddings.token_type_embeddings.weight")[0]
        own_places = self._op("Slice", places, np.zeros(1, np.int64), self._op("Shape", ids, start=1))
        return self._norm("embeddings", self._op("Add", words, own_places))

    def layer(self, name: str, x: str) -> str:
        heads = self._config["num_attention_heads"]
        asked = [self._dense(f"{name}.attention.self.{part}", x) for part in ("query", "key", "value")]
        attended = self._op("Attention", *asked, q_num_heads=heads, kv_num_heads=heads)
        x = self._output(f"{name}.attention.output", attended, x)
        wide = self._op("Gelu", self._dense(f"{name}.intermediate.dense", x))
        return self._output(f"{name}.output", wide, x)

    def serialized(self, output: str) -> bytes:
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
        states = helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, "tokens", None])
        graph = helper.make_graph(self._nodes, "bert", [ids], [states], self._constants)
        opsets = [helper.make_opsetid("", _OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()

    def _output(self, name: str, x: str, residual: str) -> str:
        return self._norm(name, self._op("Add", self._dense(f"{name}.dense", x), residual))

    def _dense(self, name: str, x: str) -> str:
        """The pattern that ONNX Runtime fuses into one integer product."""
        levels, scales = _quantised(self._tensor(f"{name}.weight"), _WEIGHT_LEVELS)
        x_levels, x_scale, x_zero = outputs = [next(self._names) for _ in range(3)]
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [x], outputs))
        sums = self._op("Cast", self._op("MatMulInteger", x_levels, levels.T, x_zero), to=TensorProto.FLOAT)
        product = self._op("Mul", sums, self._op("Mul", x_scale, scales[:, 0]))
        return self._op("Add", product, self._tensor(f"{name}.bias"))

    def _norm(self, name: str, x: str) -> str:
        scale, shift = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._op("LayerNormalization", x, scale, shift, epsilon=self._config["layer_norm_eps"])

    def _tensor(self, name: str) -> np.ndarray:
        return self._file.get_tensor(name).astype(np.float32)

    def _op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self._nodes.append(helper.make_node(kind, names, [output := next(self._names)], **attributes))
        return output

    def _constant(self, values: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(values, name := next(self._names)))
        return name


def _quantised(rows: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers, and for each row the scale that restores them."""
    scales = np.abs(rows).max(axis=1, keepdims=True).astype(np.float32).clip(1e-12) / levels
    return np.rint(rows / scales).astype(np.int8), scales

"""The tree kernels beside LightGBM and ONNX Runtime: in one process, on one thread, taking turns."""

import argparse
import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
from lightgbm import Booster
from sklearn.datasets import make_classification

from buycast_models.algorithms.boosting import train_booster
from buycast_models.algorithms.exporters.lightgbm import export_lightgbm
from buycast_models.evaluation.examples import Examples
from buycast_models.predictors.base import Predictor, sigmoid, softmax

COLUMNS, TRAINING_ROWS, ROUNDS = 30, 10_000, 7
BATCHES = {1: 500, 10: 100, 100: 20, 1000: 3, 10_000: 1}  # rows a call: calls a round
# Each model's classes and LightGBM settings. Sampled rows and columns grow trees like a forest's.
MODELS: dict[str, tuple[int, dict[str, Any]]] = {
    "300 trees of 31 leaves": (2, {"num_boost_round": 300, "num_leaves": 31}),
    "300 trees of 4 leaves": (2, {"num_boost_round": 300, "num_leaves": 4}),
    "300 trees of 12 leaves": (2, {"num_boost_round": 300, "num_leaves": 12}),
    "6 classes, 600 trees of 12 leaves": (6, {"num_boost_round": 100, "num_leaves": 12}),
    "100 trees of 500 leaves": (
        2,
        {"num_leaves": 500, "min_data_in_leaf": 3, "feature_fraction_bynode": 0.2},
    ),
}
TO_ONNX = f"""
import sys, lightgbm, onnxmltools
from onnxmltools.convert.common.data_types import FloatTensorType
booster, inputs = lightgbm.Booster(model_str=sys.stdin.read()), [("x", FloatTensorType([None, {COLUMNS}]))]
model = onnxmltools.convert_lightgbm(booster, initial_types=inputs, zipmap=False)
sys.stdout.buffer.write(model.SerializeToString())
"""
Predict = Callable[[np.ndarray], np.ndarray]


def probabilities(predictor: Predictor, x: np.ndarray) -> np.ndarray:
    margin = predictor.margin(x)
    return sigmoid(margin) if margin.ndim == 1 else softmax(margin)


def onnx_runtime(booster: Booster, python: str) -> Predict:
    text = booster.model_to_string().encode()
    model = subprocess.run([python, "-c", TO_ONNX], input=text, stdout=subprocess.PIPE, check=True).stdout
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model, options)
    return lambda x: session.run(["probabilities"], {"x": x})[0]


def seconds_a_call(contestants: list[tuple[Predict, np.ndarray]], rows: int) -> np.ndarray:
    """Each contestant's median over the rounds. No call of a round sees the rows of another."""
    times = np.empty((ROUNDS, len(contestants)))
    for turn, place in np.ndindex(times.shape):
        predict, x = contestants[place]
        batches = np.split(x[: rows * BATCHES[rows]], BATCHES[rows])
        start = time.process_time()
        for batch in batches:
            predict(batch)
        times[turn, place] = (time.process_time() - start) / len(batches)
    return np.median(times, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--onnx-python", required=True, help="a Python that has onnxmltools and lightgbm")
    python = parser.parse_args().onnx_python
    print("CPU time to probabilities, on simulated rows; the peers' as a multiple of buycast's\n")
    print("| Model | Rows a call | buycast, µs a row | LightGBM | ONNX Runtime |\n|" + " --- |" * 5)
    for name, (classes, settings) in MODELS.items():
        size = TRAINING_ROWS + max(BATCHES)
        x, y = make_classification(
            size, COLUMNS, n_informative=15, n_classes=classes, flip_y=0.1, random_state=0
        )
        x = np.ascontiguousarray(x)
        x[:, :5][np.random.default_rng(0).random((size, 5)) < 0.1] = np.nan
        examples, x = Examples(x, y, np.ones(size)).take(np.arange(TRAINING_ROWS)), x[TRAINING_ROWS:]
        booster = train_booster(examples, 0, learning_rate=0.03, **settings)
        ours: Predict = partial(probabilities, export_lightgbm(booster))
        # A booster loaded from text is the one a server would hold.
        theirs: Any = partial(Booster(model_str=booster.model_to_string()).predict, num_threads=1)
        np.testing.assert_allclose(ours(x), theirs(x), rtol=0, atol=1e-9)
        contestants = [(ours, x), (theirs, x), (onnx_runtime(booster, python), x.astype(np.float32))]
        for rows in BATCHES:
            own, *peers = seconds_a_call(contestants, rows)
            cells = [name, f"{rows:,}", f"{own / rows * 1e6:.2f}", *(f"{peer / own:.1f}x" for peer in peers)]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()

"""`daee` and its ablations beside DF21, on three stratified folds of Online Shoppers."""

import argparse
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedKFold

from benchmarks.harness import data_file
from buycast_models.evaluation.yes_no import yes_no_metrics
from buycast_models.scorers.table import TableModel
from buycast_models.tasks.spec import Spec
from buycast_models.training.tables.trainer import train

TARGET, FOLDS = "Revenue", 3
FIGURES = {"roc_auc": "AUC", "log_loss": "Log loss", "calibration_error": "Calibration error"}
ABLATIONS: dict[str, dict[str, Any]] = {
    "no feature weighting": {"feature_weighting": False},
    "no meta-classifier": {"meta_classifier": "mean"},
    "neither": {"feature_weighting": False, "meta_classifier": "mean"},
    "no selection, two forests": {"evolve": False, "learners": ["random_forest", "extra_trees"]},
    "XGBoost as meta-classifier": {"meta_classifier": "xgboost"},
    "one layer": {"max_layers": 1},
}
DF21 = """
import sys, time, numpy as np
from deepforest import CascadeForestClassifier
data, start = np.load(sys.argv[1]), time.perf_counter()
model = CascadeForestClassifier(n_jobs=-1, random_state=0, verbose=0)
model.fit(data["x"], data["y"])
seconds = time.perf_counter() - start
np.savez(sys.argv[2], seconds=seconds, probability=model.predict_proba(data["asked"])[:, 1])
"""
# From the table and its training and test rows, to the test rows' probabilities and the seconds of training.
Method = Callable[[pl.DataFrame, np.ndarray, np.ndarray], tuple[np.ndarray, float]]


def labels(table: pl.DataFrame) -> np.ndarray:
    return (table[TARGET].str.to_lowercase() == "true").to_numpy().astype(int)


def job(
    algorithm: str, options: dict[str, Any], table: pl.DataFrame, known: np.ndarray, asked: np.ndarray
) -> tuple[np.ndarray, float]:
    """A whole training job, with its validation and report."""
    spec = Spec(task="purchase_intent", algorithm=algorithm, target=TARGET, options=options)
    start = time.perf_counter()
    model = train(spec, table[known]).model
    seconds = time.perf_counter() - start
    assert isinstance(model, TableModel)
    return np.array(model.score(table[asked].drop(TARGET).to_dicts())["probability"]), seconds


def df21(python: str, table: pl.DataFrame, known: np.ndarray, asked: np.ndarray) -> tuple[np.ndarray, float]:
    """One fit with the default settings, on one-hot categories."""
    x = (
        table.drop(TARGET)
        .to_dummies(["Month", "VisitorType", "Weekend"])
        .cast(pl.Float64)
        .to_numpy(order="c")
    )
    with TemporaryDirectory() as folder:
        given, answer = Path(folder) / "given.npz", Path(folder) / "answer.npz"
        np.savez(given, x=x[known], y=labels(table)[known], asked=x[asked])
        subprocess.run([python, "-c", DF21, given, answer], check=True)
        with np.load(answer) as result:
            return result["probability"], float(result["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--df21-python", help="a Python that has deep-forest-py310 and numpy<2.4")
    parser.add_argument("--ablations", action="store_true")
    arguments = parser.parse_args()
    methods: dict[str, Method] = {"`auto`": partial(job, "auto", {}), "`daee`": partial(job, "daee", {})}
    if arguments.df21_python:
        methods["DF21"] = partial(df21, arguments.df21_python)
    if arguments.ablations:
        methods |= {name: partial(job, "daee", options) for name, options in ABLATIONS.items()}

    table = pl.read_csv(data_file("online_shoppers.csv.gz"), infer_schema=False)
    y, results = labels(table), {name: list[list[float]]() for name in methods}
    for known, asked in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(y, y):
        for name, method in methods.items():
            probability, seconds = method(table, known, asked)
            metrics = yes_no_metrics(y[asked], probability, probability > 0.5, np.ones(len(asked)))
            results[name].append([*(metrics[figure] for figure in FIGURES), seconds])
    print("| Method |", " | ".join(FIGURES.values()), "| Seconds to train |\n|" + " --- |" * 5)
    for name, folds in results.items():
        *figures, seconds = np.mean(folds, axis=0)
        print(f"| {name} |", " | ".join(f"{figure:.4f}" for figure in figures), f"| {seconds:.1f} |")


if __name__ == "__main__":
    main()

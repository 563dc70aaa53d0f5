"""Tuning an SVM with 20 grey wolves, 10 steps and five folds, beside mealpy with scikit-learn."""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from benchmarks.harness import print_header, seconds
from benchmarks.optimizers_keel import METRICS, PAPER_BEST, figures, outer_folds, read_keel, show
from buycast_models.algorithms.cs_svm import CostSensitiveSVC

PEER = Path(__file__).parent / "peers" / "mealpy_svm.py"
SHOWN = [METRICS.index("g_mean"), METRICS.index("accuracy")]


def compare(python: Path, x: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> list[float]:
    """Our seconds, G-mean and accuracy, then the peer's."""
    model = CostSensitiveSVC()
    taken = seconds(partial(model.fit, x[train], y[train]))
    with TemporaryDirectory() as folder:
        asked, answered = Path(folder, "asked.npz"), Path(folder, "answered.npz")
        np.savez(asked, x=x[train], y=y[train], asked=x[test])
        subprocess.run([python, PEER, asked, answered], check=True)
        with np.load(answered) as peer:
            runs = [(taken, model.predict(x[test])), (float(peer["seconds"]), peer["label"])]
    return [v for time, label in runs for v in (time, *np.take(figures(y[test], label), SHOWN))]


def main(python: Path, folds: int = 5) -> None:
    """PYTHON is an interpreter that has mealpy and scikit-learn. FOLDS of the five outer folds are run."""
    CostSensitiveSVC().fit(*read_keel("iris0"))  # compiles
    print_header(
        *[
            "Set",
            "Speed-up",
            *(f"{who} {what}" for who in ("our", "peer") for what in ("s", "G-mean", "accuracy")),
        ]
    )
    rows = []
    for name in PAPER_BEST:
        x, y = read_keel(name)
        rows.append(np.mean([compare(python, x, y, *fold) for fold in outer_folds(y)[:folds]], axis=0))
        show(f"{name}, {len(y)} rows", f"{rows[-1][3] / rows[-1][0]:.0f}x", *rows[-1])
    mean = np.mean(rows, axis=0)
    show("mean", f"{mean[3] / mean[0]:.0f}x", *mean)


if __name__ == "__main__":
    typer.run(main)

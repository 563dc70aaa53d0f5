"""Every optimizer on the purchasing-power paper's ten KEEL sets, under five outer folds."""

from functools import partial

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedKFold

from benchmarks.harness import data_file, print_header, print_row
from buycast_models.algorithms.cs_svm import CostSensitiveSVC
from buycast_models.evaluation.yes_no import label_metrics
from buycast_models.optimizers import OPTIMIZERS
from buycast_models.parallel import run_each

METRICS = ("accuracy", "recall", "precision", "g_mean", "f1")
# From the paper's Tables 4 to 8: the means over the sets, with an undefined figure as 0, and each set's best
# G-mean. They come from one split of each set.
PAPER_MEANS = {
    "grid": [0.87, 0.512, 0.545, 0.536, 0.514],
    "genetic": [0.885, 0.764, 0.817, 0.809, 0.752],
    "particle_swarm": [0.893, 0.686, 0.769, 0.743, 0.697],
    "whale": [0.895, 0.725, 0.832, 0.807, 0.746],
    "grey_wolf": [0.895, 0.693, 0.771, 0.747, 0.701],
    "salp": [0.896, 0.732, 0.833, 0.811, 0.752],
    "dung_beetle": [0.891, 0.687, 0.797, 0.788, 0.722],
}
PAPER_BEST = {
    "ionosphere": 0.912,
    "glass1": 0.647,
    "ecoli-0_vs_1": 0.966,
    "iris0": 1.0,
    "glass0": 0.825,
    "ecoli1": 0.732,
    "appendicitis": 0.5,
    "ecoli2": 0.982,
    "ecoli3": 0.644,
    "vowel0": 1.0,
}


def read_keel(name: str) -> tuple[np.ndarray, np.ndarray]:
    table = pl.read_csv(data_file(f"keel/{name}.csv"), infer_schema_length=None)
    return table.drop("label").to_numpy().astype(float), table["label"].to_numpy()


def outer_folds(y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    return list(StratifiedKFold(5, shuffle=True, random_state=7).split(y, y))


def figures(y: np.ndarray, label: np.ndarray) -> list[float]:
    measured = label_metrics(y, label, np.ones(len(y)))
    return [measured[name] or 0.0 for name in METRICS]


def measure(name: str, **options: str) -> np.ndarray:
    x, y = read_keel(name)
    model = CostSensitiveSVC(**options)
    return np.mean([figures(y[b], model.fit(x[a], y[a]).predict(x[b])) for a, b in outer_folds(y)], axis=0)


def show(*cells: object) -> None:
    print_row(*(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in cells))


def main() -> None:
    results = {}
    print_header("Optimizer", *(f"{name} (paper)" for name in METRICS))
    for optimizer in OPTIMIZERS:
        calls = (partial(measure, name, optimizer=optimizer) for name in PAPER_BEST)
        results[optimizer] = np.array(list(run_each(calls)))
        paper = [f" ({value:.3f})" for value in PAPER_MEANS.get(optimizer, [])] or [""] * len(METRICS)
        means = results[optimizer].mean(axis=0)
        show(optimizer, *(f"{ours:.3f}{theirs}" for ours, theirs in zip(means, paper, strict=True)))
    for place, metric in enumerate(METRICS):
        print_header(metric, *results, *["the paper's best"] * (metric == "g_mean"))
        for row, (name, best) in enumerate(PAPER_BEST.items()):
            show(name, *(table[row, place] for table in results.values()), *[best] * (metric == "g_mean"))


if __name__ == "__main__":
    main()

"""`cnn_ensemble` beside `auto` and the majority class, on the fifth of each data set that training holds out.

Needs the `cnn` extra. BUYCAST_CNN_BACKBONES names the backbones.
"""

from typing import Any

import polars as pl

from benchmarks.harness import data_file
from buycast_models.pretrained import Pretrained
from buycast_models.tasks.spec import Spec, Trained
from buycast_models.training.posts.trainer import train

DATA_SETS = {
    "Airline complaints": ("airline_tweets.csv.gz", "text", "negativereason"),
    "Waimai reviews": ("waimai.csv.gz", "comment", "sentiment"),
}


def posts(name: str) -> pl.DataFrame:
    file, text, label = DATA_SETS[name]
    table = pl.read_csv(data_file(file), infer_schema=False)
    return table.select(text=text, label=label).drop_nulls()


def trained(table: pl.DataFrame, algorithm: str = "auto") -> Trained:
    return train(Spec(task="social_behavior", algorithm=algorithm, target="label", text_column="text"), table)


def show(data: str, method: str, metrics: dict[str, Any]) -> None:
    low, high = metrics["macro_f1_interval"]
    cells = [f"{metrics['macro_f1']:.3f} ({low:.3f} to {high:.3f})", f"{metrics['accuracy']:.1%}"]
    print("|", " | ".join([data, method, *cells, f"{metrics['kappa']:z.3f}"]), "|", flush=True)


def main() -> None:
    print("Backbones:", ", ".join(Pretrained().cnn_backbones))
    print("\n| Data | Method | Macro F1 (95%) | Accuracy | Kappa |\n|" + " --- |" * 5)
    for name in DATA_SETS:
        auto = trained(posts(name))
        show(name, auto.baseline["name"], auto.baseline)
        show("", "`cnn_ensemble`", trained(posts(name), "cnn_ensemble").metrics)
        show("", "`auto`", auto.metrics)


if __name__ == "__main__":
    main()

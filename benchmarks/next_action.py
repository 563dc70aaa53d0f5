"""The ant colony's three recognisers on Taobao, beside the majority class, a Markov chain and `auto`."""

from typing import Any

import polars as pl

from benchmarks.harness import data_file
from buycast_models.events.log import EventLog
from buycast_models.tasks.next_action import TASK
from buycast_models.tasks.spec import Spec
from buycast_models.training.next_action.trainer import train

CLASSES = ("move", "favorite", "cart", "purchase", "leave")  # in this log no item follows itself
NINE_DAYS_START = 1_511_539_200  # a few stray rows are dated earlier


def taobao() -> EventLog:
    raw = pl.read_csv(data_file("taobao.csv.gz"))
    events = raw.filter(pl.col("timestamp") >= NINE_DAYS_START).select(
        "item_id",
        customer_id="user_id",
        category="category_id",
        timestamp=pl.from_epoch("timestamp"),
        event=pl.col("behavior_type").replace({"pv": "view", "fav": "favorite", "buy": "purchase"}),
    )
    return EventLog.from_frame(events)


def show(name: str, metrics: dict[str, Any]) -> None:
    low, high = metrics["log_loss_interval"]
    shares = [metrics["accuracy"], *(metrics["recall"][action] for action in CLASSES)]
    cells = [f"{metrics['log_loss']:.3f} ({low:.3f} to {high:.3f})", *(f"{share:.1%}" for share in shares)]
    print("|", " | ".join([name, *cells, f"{metrics['next_item']['hit_rate_at_10']:.1%}"]), "|", flush=True)


def main() -> None:
    log = taobao()
    auto = train(TASK.prepare(Spec(task=TASK.name), log.summary), log)
    print(f"{log.summary.rows:,} events; tested on the last {auto.validation['rows']:,} steps\n")
    header = [
        "Method",
        "Log loss (95%)",
        "Accuracy",
        *(f"`{name}`" for name in CLASSES),
        "Next item in top 10",
    ]
    print("|", " | ".join(header), "|\n|" + " --- |" * len(header))
    for baseline in (auto.baseline, *auto.details["other_baselines"]):
        show(baseline["name"], baseline)
    for recogniser in ("network", "pheromone_network", "simulation"):
        spec = Spec(task=TASK.name, algorithm="ant_colony", options={"recogniser": recogniser})
        show(f"`{recogniser}`", train(TASK.prepare(spec, log.summary), log).metrics)
    show("`auto`", auto.metrics)


if __name__ == "__main__":
    main()

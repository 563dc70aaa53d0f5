"""Default settings on public data, through a real server, measured on what the server never received."""

import argparse
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial

import numpy as np
import polars as pl
from sklearn.metrics import f1_score, recall_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split

from benchmarks.forecasts import online_retail, read, tmall
from benchmarks.harness import PeakMemory, data_file, print_header, print_row, service
from buycast.client import Client
from tests.servers import KEY, unique

Trial = Callable[[Client], Iterator[float]]
WHEN, WHAT = pl.col("timestamp"), pl.col("event")


def cdnow() -> pl.DataFrame:
    day = pl.col("date").str.to_datetime("%Y%m%d")
    return read("cdnow.csv.gz").select(
        "customer_id", timestamp=day, quantity="number_of_cds", amount="dollar_value"
    )


def taobao() -> pl.DataFrame:
    """In Beijing time, without the strays from before its nine days."""
    log = pl.read_csv(data_file("taobao.csv.gz")).select(
        customer_id="user_id",
        timestamp=pl.from_epoch(WHEN + 8 * 3600),
        event=pl.col("behavior_type").replace({"pv": "view", "buy": "purchase", "fav": "favorite"}),
        item_id="item_id",
        category="category_id",
    )
    return log.filter(datetime(2017, 11, 25) <= WHEN)


def fitted(client: Client, data: pl.DataFrame, request: dict) -> str:
    client.upload(name := unique("trial"), data.write_csv().encode())
    client.train(name, dataset=name, **request)
    return name


def backtest(load: Callable[[], pl.DataFrame], days: list[str], client: Client, **request) -> Iterator[float]:
    """ROC AUC over the horizon that follows the end of each day."""
    log = load()
    worth = pl.col("quantity").cast(float) * pl.col("price").cast(float) if "price" in log else pl.lit(0)
    bought = WHAT == "purchase" if "event" in log else pl.col("quantity").cast(float) >= 0
    keys = ["customer_id", *([request["per"]] if "per" in request else [])]
    for day in days:
        now = datetime.fromisoformat(f"{day}T23:59:59")
        ahead = WHEN.is_between(now, now + timedelta(request["horizon_days"]), "right")
        asked = (now >= WHEN) & (bought if request["task"] == "repeat_purchase" else True)
        outcome = worth.filter(ahead).sum() if "top_share" in request else (bought & ahead).any()
        truth = log.group_by(keys).agg(asked=asked.any(), outcome=outcome).filter("asked")
        bar = (
            truth["outcome"].quantile(1 - request["top_share"], "linear") if "top_share" in request else False
        )
        model = fitted(client, log.filter(now >= WHEN), request)
        scores = client.score(model, truth[keys].to_dicts(), as_of=now)
        yield roc_auc_score(truth["outcome"].to_numpy() > bar, scores["probability"])


def next_steps(client: Client) -> Iterator[float]:
    """Log loss at each event of the last two days whose successor is known and has a second of its own."""
    log, cut, pause = (
        taobao().sort("timestamp", maintain_order=True),
        datetime(2017, 12, 2),
        timedelta(minutes=30),
    )
    then = {name: pl.col(name).shift(-1).over("customer_id") for name in ("timestamp", "event", "item_id")}
    step = pl.when((then["event"] == "view") & (then["item_id"] != pl.col("item_id"))).then(pl.lit("move"))
    step = (
        pl.when(then["timestamp"] <= WHEN + pause)
        .then(step.otherwise(then["event"]))
        .otherwise(pl.lit("leave"))
    )
    asked = log.with_columns(step=step).filter(
        then["timestamp"].ne_missing(WHEN), WHEN.is_between(cut, WHEN.max() - pause)
    )
    model = fitted(client, log.filter(cut > WHEN), {"task": "next_action"})
    client.upload(model, log.filter(cut <= WHEN).write_csv().encode())
    scores = client.score(model, asked.select("customer_id", as_of=WHEN).to_dicts())["probabilities"]
    yield -np.mean(
        [np.log(max(given[step], 1e-4)) for given, step in zip(scores, asked["step"], strict=True)]
    )


def held_out(
    load: Callable[[], pl.DataFrame], metric: str, folds: int, client: Client, **request
) -> Iterator[float]:
    """Stratified folds, or with one fold a test on 30% of the rows."""
    table = load()
    y, rows = table[request["target"]].to_numpy(), np.arange(table.height)
    parts = [train_test_split(rows, test_size=0.3, stratify=y, random_state=0)]
    for train, test in (
        StratifiedKFold(folds, shuffle=True, random_state=0).split(rows, y) if folds > 1 else parts
    ):
        scores = client.score(
            fitted(client, table[train], request), table[test].drop(request["target"]).to_dicts()
        )
        if metric == "macro F1":
            yield f1_score(y[test], scores["label"], average="macro")
        elif metric == "G-mean":
            yield np.sqrt(recall_score(y[test] == "1", scores["label"], average=None).prod())
        else:
            yield roc_auc_score(y[test] == max(y), scores["probability"])


def posts(file: str, text: str, label: str) -> Trial:
    def load() -> pl.DataFrame:
        table = read(file).select(text=text, label=label).drop_nulls()
        return table.unique("text", keep="first", maintain_order=True)

    return partial(held_out, load, "macro F1", 1, task="social_behavior", target="label", text_column="text")


def keel(client: Client) -> Iterator[float]:
    request = {"task": "purchasing_power", "target": "label", "algorithm": "cs_svm"}
    for file in sorted(data_file("keel").glob("*.csv")):
        yield from held_out(partial(read, f"keel/{file.name}"), "G-mean", 5, client, **request)


_repeat, _intent = (partial(partial, backtest, task=task) for task in ("repeat_purchase", "purchase_intent"))
_RETAIL_DAYS = ["2011-06-09", "2011-09-09"]
TRIALS: dict[str, Trial] = {
    "repeat, CDNOW": _repeat(cdnow, ["1997-12-31", "1998-03-31"], horizon_days=90),
    "repeat, CDNOW with a short history": _repeat(cdnow, ["1997-09-30"], horizon_days=273),
    "repeat, Online Retail": _repeat(online_retail, _RETAIL_DAYS, horizon_days=90),
    "repeat, Tmall by brand": _repeat(tmall, ["2013-06-30", "2013-07-15"], horizon_days=30, per="brand"),
    "repeat, Tmall's table": partial(
        held_out,
        lambda: read("repeat_buyers.csv.gz").drop("user_id"),
        "AUC",
        1,
        task="repeat_purchase",
        target="label",
    ),
    "intent, Tmall": _intent(tmall, ["2013-07-25", "2013-08-01", "2013-08-08"], horizon_days=7),
    "intent, Tmall by brand": _intent(tmall, ["2013-07-25", "2013-08-08"], horizon_days=7, per="brand"),
    "intent, Taobao by category": _intent(
        taobao, ["2017-12-01", "2017-12-02"], horizon_days=1, per="category"
    ),
    "intent, Online Shoppers": partial(
        held_out, partial(read, "online_shoppers.csv.gz"), "AUC", 3, task="purchase_intent", target="Revenue"
    ),
    "power, Online Retail": partial(
        backtest, online_retail, _RETAIL_DAYS, task="purchasing_power", horizon_days=90, top_share=0.2
    ),
    "power, KEEL": keel,
    "next action, Taobao": next_steps,
    "social, airline complaints": posts("airline_tweets.csv.gz", "text", "negativereason"),
    "social, airline sentiment": posts("airline_tweets.csv.gz", "text", "airline_sentiment"),
    "social, Waimai": posts("waimai.csv.gz", "comment", "sentiment"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("starts", nargs="*", default=[""], help="only the trials whose names start like this")
    starts = tuple(parser.parse_args().starts)
    print_header("Trial", "Figure", "Seconds a training", "Peak memory")
    for name in (name for name in TRIALS if name.startswith(starts)):
        with service() as server, Client(server.url, KEY) as client, PeakMemory(server.process.pid) as peak:
            start = time.monotonic()
            figures = list(TRIALS[name](client))
            each = (time.monotonic() - start) / len(figures)
        print_row(name, f"{np.mean(figures):.4f}", f"{each:.0f}", f"{peak.mebibytes:,.0f} MiB")


if __name__ == "__main__":
    main()

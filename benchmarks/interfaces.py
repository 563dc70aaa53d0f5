"""Every feature through every interface, small and large, on simulated data. It shows where time goes."""

import argparse
import gzip
import io
import subprocess
import threading
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
import polars as pl

import buycast_models
from benchmarks.harness import print_header, print_row, seconds, service
from benchmarks.peers.servers import tensor
from buycast.client import Client
from buycast_models.simulation import audience_tgi, shop_events, social_posts
from buycast_models.tasks import TASK_NAMES, task_named
from tests.servers import BUYCAST, KEY, Server, checked, unique

REQUESTS = {
    "repeat_purchase": {"dataset": "shop"},
    "purchase_intent": {"dataset": "shop"},
    "purchasing_power": {"dataset": "audiences", "target": "purchasing_power"},
    "next_action": {"dataset": "shop"},
    "social_behavior": {"dataset": "posts", "target": "behavior", "text_column": "text"},
}


def timed(work: Callable[[], object], times: int = 1) -> str:
    return f"{1e3 * median(seconds(work) for _ in range(times)):,.1f}"


def written(write: Callable[[io.BytesIO], object]) -> bytes:
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def formats(server: Server, shop: pl.DataFrame) -> None:
    writers = {
        "CSV": lambda f: f.write_csv().encode(),
        "gzipped CSV": lambda f: gzip.compress(f.write_csv().encode(), 3),
        "JSON Lines": lambda f: f.write_ndjson().encode(),
        "Parquet": lambda f: written(f.write_parquet),
        "xlsx": lambda f: written(partial(pd.read_csv(io.StringIO(f.write_csv())).to_excel, index=False)),
    }
    print_header("Upload, ms", "100 events", "50,000 events")
    for name, write in writers.items():
        files = [write(shop.head(rows)) for rows in (100, 50_000)]
        print_row(name, *(timed(lambda file=file: server.upload(unique("file"), file), 3) for file in files))


def models(server: Server, rows: dict[str, list[dict]]) -> None:
    print_header(
        "Model, ms",
        "Train",
        "First score",
        "1 row",
        "1 with reasons",
        "1,000 rows",
        "Export",
        "Top 100 with reasons",
    )
    for task in TASK_NAMES:
        for algorithm in ("auto", *(name for name in task_named(task).algorithms if name != "cnn_ensemble")):
            name, request = f"{task}.{algorithm}", REQUESTS[task]
            score, asked = partial(server.score, name), rows[request["dataset"]]
            export = partial(server.get, f"/v1/models/{name}/scores", format="json")
            print_row(
                name,
                timed(partial(server.train, name, task=task, algorithm=algorithm, **request)),
                *(timed(partial(score, asked[:1]), times) for times in (1, 21)),
                timed(partial(score, asked[:1], reasons=3), 5),
                timed(partial(score, asked[:1000]), 3),
                timed(export),
                timed(partial(export, top=100, reasons=3)),
            )


def interfaces(server: Server, audiences: list[dict]) -> None:
    model, client = "purchasing_power.auto", Client(server.url, KEY)
    frame = pd.DataFrame(audiences)[list(server.get(f"/v1/models/{model}/versions/1")["inputs"])]

    def command(*arguments: str) -> None:
        subprocess.run(
            [BUYCAST, *arguments],
            env=server.environment | {"BUYCAST_URL": server.url},
            check=True,
            capture_output=True,
        )

    def infer(body: dict) -> None:
        checked(server.http.post(f"/v2/models/{model}/infer", json=body))

    print_header("Interface, ms", "1 row", "1,000 rows")
    for name, call, given in (
        ("HTTP", partial(server.score, model), lambda n: audiences[:n]),
        ("Open Inference Protocol", infer, lambda n: tensor(frame[:n].to_numpy().tolist())),
        ("client", partial(client.score, model), lambda n: frame[:n]),
    ):
        print_row(name, *(timed(partial(call, given(rows)), 7) for rows in (1, 1000)))
    ids = [f"C{n:06}" for n in range(1000)]
    print_row(
        "`buycast score`",
        *(timed(partial(command, "score", "repeat_purchase.auto", *ids[:n]), 3) for n in (1, 1000)),
    )
    print_row("`buycast --help`", timed(partial(command, "--help"), 3), "")
    labels = np.array([row["purchasing_power"] for row in audiences])
    for name in buycast_models.__all__:
        fitted = getattr(buycast_models, name)(random_state=0).fit(frame.to_numpy(), labels)
        print_row(
            f"`{name}.predict_proba`",
            *(timed(partial(fitted.predict_proba, frame[:n].to_numpy()), 7) for n in (1, 1000)),
        )


def under_load(server: Server, customers: list[dict]) -> None:
    print_header("One score, ms, during", "Median", "p99")
    large = partial(server.score, "repeat_purchase.auto", customers * 5, reasons=3)
    training = partial(server.train, "busy", task="purchase_intent", dataset="shop")
    for name, work in (
        ("nothing", partial(time.sleep, 2)),
        ("10,000 rows with reasons", large),
        ("training", training),
    ):
        (busy := threading.Thread(target=work)).start()
        waits = []
        with server.client(KEY) as http:
            while busy.is_alive():
                body = {"rows": customers[:1]}
                waits.append(seconds(partial(http.post, "/v1/models/repeat_purchase.auto/score", json=body)))
                time.sleep(0.005)
        print_row(name, *(f"{1e3 * wait:.1f}" for wait in np.quantile(waits, [0.5, 0.99])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", default="sqlite", choices=["sqlite", "postgres"])
    data = {
        "shop": shop_events(2000, seed=7),
        "audiences": audience_tgi(2000, 7),
        "posts": social_posts(2000, 7),
    }
    rows = {
        name: frame.to_dicts()
        for name, frame in (data | {"shop": data["shop"][["customer_id"]].unique()}).items()
    }
    # One process, so that a large request and a small one cannot avoid each other.
    with service(parser.parse_args().database, api_processes=1) as server:
        formats(server, data["shop"])
        for name, frame in data.items():
            server.upload(name, frame)
        models(server, rows)
        interfaces(server, rows["audiences"])
        under_load(server, rows["shop"])


if __name__ == "__main__":
    main()

"""Requests a second beside other model servers: one core each, 16 connections, taking turns.

The peers serve LightGBM with 300 trees on Online Shoppers, and get bare matrices. buycast serves what
`auto` chose for the same table, and gets rows by name, with its key check and metrics on.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import lightgbm
import numpy as np
import pandas as pd

from benchmarks.harness import ONE_CORE, Load, data_file, print_header, print_row, scratch, service
from benchmarks.peers.servers import PEERS, running, tensor
from tests.servers import Server

SIZES = {1: 2000, 1000: 8}  # rows a request: distinct requests


def batches(rows: list, size: int) -> list[list]:
    return [rows[start : start + size] for start in range(0, len(rows) - size + 1, size)][: SIZES[size]]


def buycast_loads(server: Server, table: pd.DataFrame, size: int) -> dict[str, Load]:
    rows = table[list(server.get("/v1/models/table/versions/1")["inputs"])]
    ranked = server.get("/v1/models/customers/scores", format="json")
    customers = [
        {"customer_id": ranked[n]["customer_id"]} for n in np.random.default_rng(0).permutation(len(ranked))
    ]
    bodies = {
        "buycast, rows by name": (
            "v1/models/table/score",
            [{"rows": b} for b in batches(rows.to_dict("records"), size)],
        ),
        "buycast, Open Inference Protocol": (
            "v2/models/table/infer",
            [*map(tensor, batches(rows.to_numpy().tolist(), size))],
        ),
        "buycast, stored customers": (
            "v1/models/customers/score",
            [{"rows": b} for b in batches(customers, size)],
        ),
    }
    return {name: Load(f"{server.url}/{path}", requests) for name, (path, requests) in bodies.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", type=Path, help="a folder with a virtual environment for each peer")
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=list(PEERS))
    parser.add_argument("--database", default="sqlite", choices=["sqlite", "postgres"])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    table = pd.read_csv(data_file("online_shoppers.csv.gz")).sample(frac=1, random_state=0)
    features = table.drop(columns="Revenue")
    matrix = features.apply(lambda c: c if pd.api.types.is_numeric_dtype(c) else c.factorize()[0]).to_numpy(
        float
    )

    with ExitStack() as stack:
        server = stack.enter_context(service(arguments.database))
        server.upload("table", table.to_csv(index=False))
        server.train("table", task="purchase_intent", dataset="table", target="Revenue")
        server.upload("customers", data_file("online_retail.csv.gz").read_bytes())
        server.train("customers", task="repeat_purchase", dataset="customers")
        server.command[:0] = ONE_CORE
        server.restart()
        folder = stack.enter_context(scratch())
        booster = lightgbm.train(
            {"objective": "binary", "verbose": -1}, lightgbm.Dataset(matrix, table.Revenue), 300
        )
        booster.save_model(folder / "model.bst")
        rows = matrix.tolist()
        urls = {
            n: stack.enter_context(running(n, arguments.environments.resolve(), folder, rows[:1]))
            for n in arguments.peers
        }
        for size in SIZES:
            loads = {
                name: Load(url, [*map(PEERS[name].body, batches(rows, size))]) for name, url in urls.items()
            }
            report(loads | buycast_loads(server, table, size), arguments.peers, size, arguments.rounds)


def report(loads: dict[str, Load], peers: list[str], size: int, rounds: int) -> None:
    for load in loads.values():
        load.run(1)
    results = [{name: load.run(3) for name, load in loads.items()} for _ in range(rounds)]
    rates = {name: median(result[name][0] for result in results) for name in loads}
    fastest = max(peers, key=rates.__getitem__)
    print_header(f"{size:,} a request", "Rows/s", "p99, ms", f"Against {fastest}")
    for name, rate in rates.items():
        slowest = median(result[name][1] for result in results)
        print_row(name, f"{rate * size:,.0f}", f"{slowest:.1f}", f"{rate / rates[fastest]:.2f}x")


if __name__ == "__main__":
    main()

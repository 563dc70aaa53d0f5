"""Ingestion in batches of 100 and next-action scores, on one core, on a simulated shop."""

import argparse
import http.client
import multiprocessing
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import orjson
import polars as pl

from benchmarks.harness import ONE_CORE, print_header, print_row, service
from buycast_models.simulation import shop_events
from tests.servers import KEY

BATCH, BATCHES, PACED_RATE, SCORES_A_SECOND = 100, 2000, 20_000, 200


def post(connection: http.client.HTTPConnection, path: str, body: bytes) -> dict:
    connection.request("POST", path, body, {"Authorization": f"Bearer {KEY}"})
    reply = connection.getresponse()
    answer = orjson.loads(reply.read())
    if reply.status != 200:
        raise RuntimeError(answer)
    return answer


def stream(first_customer: int) -> list[bytes]:
    """New customers' events in order of time, each with an id, so that a batch spans many customers."""
    events = shop_events(3000, first_customer=first_customer).sort("timestamp").head(BATCH * BATCHES)
    ids = pl.format("{}-{}", pl.lit(first_customer), pl.int_range(pl.len()))
    rows = events.with_columns(event_id=ids).to_dicts()
    return [orjson.dumps({"events": rows[start : start + BATCH]}) for start in range(0, len(rows), BATCH)]


def ingest(address: str, bodies: list[bytes], rate: float, senders: int) -> float:
    """Send at most `rate` events a second in all, and return how many were stored in a second."""
    start = time.perf_counter()

    def send(first: int) -> int:
        connection, stored = http.client.HTTPConnection(address), 0
        for body in bodies[first::senders]:
            time.sleep(max(0.0, start + stored * senders / rate - time.perf_counter()))
            stored += post(connection, "/v1/datasets/shop/events", body)["rows_stored"]
        return stored

    with ThreadPoolExecutor(senders) as pool:
        return sum(pool.map(send, range(senders))) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", default="sqlite", choices=["sqlite", "postgres"])
    parser.add_argument("--senders", type=int, default=1, help="connections that each wait for their answer")
    arguments = parser.parse_args()
    with service(arguments.database) as server, multiprocessing.get_context("spawn").Pool(1) as pool:
        shop, address = shop_events(1000), server.url.removeprefix("http://")
        server.upload("shop", shop)
        server.train("next", task="next_action", dataset="shop")
        server.command[:0] = ONE_CORE
        server.restart()
        os.sched_setaffinity(0, {1})
        pool.apply(os.sched_setaffinity, (0, {1}))
        connection = http.client.HTTPConnection(address)
        for n, event in enumerate(
            shop.sort("timestamp").tail(1000).to_dicts()
        ):  # one by one, as a page sends them
            body = {"events": [event | {"customer_id": "visitor", "event_id": n}]}
            post(connection, "/v1/datasets/shop/events", orjson.dumps(body))
        ask = orjson.dumps({"rows": [{"customer_id": "visitor"}]})
        post(connection, "/v1/models/next/score", ask)

        print_header("One core", "Events stored/s", "Score of a visitor with 1,000 events: median", "p99")
        for name, first, rate in (
            ("ingestion flat out", 10_000, float("inf")),
            ("ingestion paced", 20_000, PACED_RATE),
        ):
            ingestion, waits = pool.apply_async(ingest, (address, stream(first), rate, arguments.senders)), []
            while not ingestion.ready():
                start = time.perf_counter()
                post(connection, "/v1/models/next/score", ask)
                waits.append(time.perf_counter() - start)
                time.sleep(1 / SCORES_A_SECOND)
            print_row(
                name,
                f"{ingestion.get():,.0f}",
                *(f"{1e3 * q:.2f} ms" for q in np.quantile(waits, [0.5, 0.99])),
            )


if __name__ == "__main__":
    main()

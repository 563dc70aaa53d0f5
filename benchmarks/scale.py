"""Import, train `purchase_intent` and export every score, on simulated shops of 500 events a customer."""

import argparse
import http.client
from pathlib import Path
from statistics import median

import orjson

from benchmarks.harness import PeakMemory, print_header, print_row, scratch, seconds, service
from benchmarks.live import post
from buycast_models.simulation import shop_events

EVENTS_A_CUSTOMER, ACTIVITY, SLICE = 500, 7.15, 1000


def write_shop(file: Path, customers: int) -> None:
    with file.open("wb") as opened:
        for first in range(0, customers, SLICE):
            events = shop_events(min(SLICE, customers - first), first_customer=first, activity=ACTIVITY)
            events.write_csv(opened, include_header=not first, datetime_format="%Y-%m-%dT%H:%M:%SZ")


def measure(events: int, database: str) -> list[str]:
    customers = events // EVENTS_A_CUSTOMER
    with scratch() as folder, service(database) as server, PeakMemory(server.process.pid, every=1) as peak:
        write_shop(folder / "shop.csv", customers)
        server.http.timeout = None
        with (folder / "shop.csv").open("rb") as file:
            importing = seconds(lambda: server.upload("shop", file))
        training = seconds(
            lambda: server.wait(server.submit("intent", task="purchase_intent", dataset="shop"), 3600)
        )
        auc = server.get("/v1/models/intent/versions/1")["metrics"]["roc_auc"]
        exporting = seconds(lambda: server.http.get("/v1/models/intent/scores").raise_for_status())
        connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
        asks = [orjson.dumps({"rows": [{"customer_id": f"C{n * 997 % customers:06}"}]}) for n in range(1000)]
        one = median(
            seconds(lambda ask=ask: post(connection, "/v1/models/intent/score", ask)) for ask in asks
        )
        connection.close()
        times = (f"{taken:.1f} s" for taken in (importing, training, exporting))
        stored = server.get("/v1/datasets/shop")["rows"]
        return [f"{stored:,}", *times, f"{peak.mebibytes:,.0f} MiB", f"{one * 1e3:.2f} ms", f"{auc:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, nargs="+", default=[0.5, 5, 50])
    parser.add_argument("--database", default="sqlite", choices=["sqlite", "postgres"])
    arguments = parser.parse_args()
    print_header("Events", "Import", "Train", "Export", "Peak memory", "One score", "ROC AUC")
    for millions in arguments.millions:
        print_row(*measure(round(millions * 1e6), arguments.database))


if __name__ == "__main__":
    main()

"""Online Retail: its import beside pandas, the way from file to live model, and a second start."""

import gzip
import sqlite3
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.harness import PeakMemory, data_file, print_header, print_row, scratch, seconds, service
from tests.servers import BUYCAST, environment, unique

ROUNDS = 5


def import_with_pandas(file: Path, folder: Path) -> None:
    with closing(sqlite3.connect(folder / unique("pandas"))) as connection:
        pd.read_csv(file).to_sql("orders", connection, index=False)
        connection.execute("CREATE INDEX by_customer ON orders (CustomerID, InvoiceDate)")
        connection.commit()


def _at_rest(work: Callable[[], object]) -> float:
    time.sleep(1)  # buycast's checkpoint follows its answer, and must not slow the peer's turn
    return seconds(work)


def compare_imports(folder: Path, packed: Path) -> None:
    plain = folder / "orders.csv"
    plain.write_bytes(gzip.decompress(packed.read_bytes()))
    print_header("Import into SQLite, indexed", "buycast, over HTTP", "pandas", "Ratio")
    with service() as server:

        def upload(file: Path) -> None:
            with file.open("rb") as opened:
                server.upload(unique("orders"), opened)

        for name, file in (("CSV", plain), ("gzipped CSV", packed)):
            upload(file)
            turns = [
                (_at_rest(partial(upload, file)), _at_rest(partial(import_with_pandas, file, folder)))
                for _ in range(ROUNDS)
            ]
            ours, theirs = map(median, zip(*turns, strict=True))
            print_row(name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.2f}x")
        server.train(
            "repeat", task="repeat_purchase", dataset=server.get("/v1/datasets")["datasets"][0]["name"]
        )
        server.kill()
        ready = seconds(server.start)
        first = seconds(lambda: server.score("repeat", [{"customer_id": "17850"}]))
    print(f"\nA second start is ready in {ready:.1f} s, and its first score takes {first:.2f} s more.")


def file_to_model(folder: Path, file: Path) -> None:
    print_header("`buycast train`, from file to live model", "Time", "Peak memory")
    for run in ("first run, which compiles the kernels", "later runs"):
        env = environment(folder / unique("data")) | {"NUMBA_CACHE_DIR": str(folder / "compiled")}
        command = [BUYCAST, "train", file, "--task", "repeat_purchase", "--horizon-days", "90"]
        with (
            subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process,
            PeakMemory(process.pid) as peak,
        ):
            taken = seconds(process.wait)
        if process.returncode:
            raise RuntimeError("buycast train failed")
        print_row(run, f"{taken:.1f} s", f"{peak.mebibytes:,.0f} MiB")


def main() -> None:
    with scratch() as folder:
        compare_imports(folder, data_file("online_retail.csv.gz"))
        file_to_model(folder, data_file("online_retail.csv.gz"))


if __name__ == "__main__":
    main()

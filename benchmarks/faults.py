"""Kill the service's processes many times, on both databases: python -m benchmarks.faults

It stops with an error at the first lost or doubled row, broken version, endless job or orphan process.
"""

import tempfile
from pathlib import Path

import typer

from tests.crashes import crash_and_check
from tests.postgres import Postgres


def main(rounds: int = 60, seed: int = 0) -> None:
    with Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
        for name, url in (("SQLite", None), ("Postgres", postgres.new_database())):
            tally = crash_and_check(Path(folder, name), url, rounds, seed)
            print(
                f"{name}: every check held",
                *(f"  {n:6} {what}" for what, n in sorted(tally.items())),
                sep="\n",
            )


if __name__ == "__main__":
    typer.run(main)

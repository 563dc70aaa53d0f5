"""The commands that ask a model."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from buycast.cli.connection import Url, connect, json_object

AsOf = Annotated[str | None, Option(help="Score for this moment; by default the newest event's.")]
Version = Annotated[int | None, Option(help="By default the live one.")]
Reasons = Annotated[int, Option(help="How many reasons to give for each score.")]


def score(
    model: str,
    rows: Annotated[list[str], Argument(help="Customer ids, or rows as JSON objects.")],
    reasons: Reasons = 0,
    as_of: AsOf = None,
    version: Version = None,
    url: Url = None,
) -> None:
    """Print scores as lines of JSON."""
    records = [json_object(row) if row.startswith("{") else {"customer_id": row} for row in rows]
    with connect(url) as client:
        for answer in client.score_records(model, records, reasons=reasons, as_of=as_of, version=version):
            print(json.dumps(answer, ensure_ascii=False))


def export(
    model: str,
    output: Annotated[
        Path | None, Option(help="A .csv, .parquet or .json file; by default CSV is printed.")
    ] = None,
    top: Annotated[int | None, Option(help="Only this many rows.")] = None,
    top_share: Annotated[float | None, Option(help="Only this share of the rows, such as 0.1.")] = None,
    min_probability: float | None = None,
    rank_by: Annotated[str | None, Option(help="For a model with classes, the class that ranks.")] = None,
    reasons: Reasons = 0,
    as_of: AsOf = None,
    version: Version = None,
    url: Url = None,
) -> None:
    """Write everyone's scores, highest first."""
    suffix = output.suffix[1:].lower() if output else ""
    with connect(url) as client:
        parts = client.download(
            model,
            format=suffix if suffix in ("parquet", "json") else "csv",
            top=top,
            top_share=top_share,
            min_probability=min_probability,
            rank_by=rank_by,
            reasons=reasons,
            as_of=as_of,
            version=version,
        )
        if output:
            output.write_bytes(b"".join(parts))  # only once it is whole, so a failure leaves the old file
        else:
            sys.stdout.buffer.writelines(parts)

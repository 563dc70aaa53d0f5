"""The commands that lead from a file to a live model."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from buycast.cli.connection import Url, connect, json_object

ReadOptions = Annotated[str, Option(help="How to read the file, as JSON: '{\"day_first\": true}'.")]
Dataset = Annotated[str | None, Option(help="The dataset's name; by default the file's.")]
# The dashboard suggests names by the same rule.
_LAST_LATIN, _PRIME = "\u024f", 4_294_967_291
_FILE = Argument(exists=True, dir_okay=False, help="CSV, xlsx, Parquet or JSON Lines.")


def upload(
    file: Annotated[Path, _FILE], dataset: Dataset = None, read_options: ReadOptions = "{}", url: Url = None
) -> None:
    """Add a file to a dataset."""
    from buycast.cli.reports import print_receipt

    dataset, options = dataset or _name_of(file), json_object(read_options)
    with connect(url, creates=True) as client:
        print_receipt(dataset, client.upload(dataset, file, **options))


def train(
    task: Annotated[
        str,
        Option(help="repeat_purchase, purchase_intent, purchasing_power, next_action or social_behavior."),
    ],
    file: Annotated[Path | None, _FILE] = None,
    dataset: Dataset = None,
    model: Annotated[str | None, Option(help="The model's name; by default the task's.")] = None,
    horizon_days: Annotated[float | None, Option(help="On events, how far ahead to look.")] = None,
    per: Annotated[str | None, Option(help="Predict for pairs: brand, category or item_id.")] = None,
    target: Annotated[str | None, Option(help="On a table, the label column.")] = None,
    positive: Annotated[str | None, Option(help="The target's positive value.")] = None,
    top_share: Annotated[float | None, Option(help="The share that counts as positive.")] = None,
    ignore: Annotated[list[str] | None, Option(help="A column to leave out; repeat it for more.")] = None,
    text_column: Annotated[str | None, Option(help="The column that holds the post.")] = None,
    costs: Annotated[
        str | None, Option(help='Of each mistake: \'{"false_positive": 1, "false_negative": 5}\'.')
    ] = None,
    algorithm: str = "auto",
    options: Annotated[str, Option(help="The algorithm's settings, as JSON.")] = "{}",
    seed: int = 0,
    promote: Annotated[str, Option(help="auto, always or never.")] = "auto",
    read_options: ReadOptions = "{}",
    url: Url = None,
) -> None:
    """Take a file, or a stored dataset, to a live model."""
    from buycast.cli import reports

    if not (dataset := dataset or (_name_of(file) if file else None)):
        raise typer.BadParameter("give a FILE, or --dataset to train on one that is stored")
    reading, settings = json_object(read_options), json_object(options)
    mistakes = json_object(costs) if costs else None
    with connect(url, worker=True, creates=bool(file)) as client:
        if file:
            reports.print_receipt(dataset, client.upload(dataset, file, **reading))
        job = client.submit(
            model or task,
            task,
            dataset,
            horizon_days=horizon_days,
            per=per,
            target=target,
            positive=positive,
            top_share=top_share,
            ignore=ignore,
            text_column=text_column,
            costs=mistakes,
            algorithm=algorithm,
            options=settings,
            seed=seed,
            promote=promote,
        )
        try:
            version = reports.follow(client, job)
        except KeyboardInterrupt:
            client.call("POST", f"/v1/jobs/{job['id']}/cancel")
            raise
        reports.print_version(version)
        row = version["example"]
        if version["watermark"]["newest_event"]:  # a real customer shows more than a made-up id
            path = f"/v1/models/{version['model']}/scores"
            (likeliest,) = client.call("GET", path, format="json", top=1, version=version["version"])
            row = {name: likeliest[name] for name in row}
        reports.print_next_steps(version, row, url)


def promote(model: str, version: int, url: Url = None) -> None:
    """Make a version live, or roll back to it."""
    with connect(url) as client:
        print(f"Version {client.promote(model, version)['live_version']} of {model} is live")


def _name_of(file: Path) -> str:
    """Where a dataset's name cannot spell the file's, a checksum keeps it apart from other files."""
    stem = file.name.partition(".")[0]
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", stem).strip("_-")
    whole = unicodedata.normalize("NFC", stem or file.name)
    if name and not any(letter.isalpha() and letter > _LAST_LATIN for letter in whole):
        return name[:100]
    return f"{name[:60] or 'data'}-{int.from_bytes(os.fsencode(whole), 'big') % _PRIME:x}"

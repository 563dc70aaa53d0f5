"""Receipts, progress and metrics for a terminal. Users' text is printed plainly, never as markup."""

import json
import shlex
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from buycast.client import Client, Job, Receipt

_METRICS = (
    "roc_auc",
    "pr_auc",
    "brier",
    "log_loss",
    "accuracy",
    "precision",
    "recall",
    "f1",
    "g_mean",
    "macro_f1",
)


def print_receipt(dataset: str, receipt: Receipt) -> None:
    print(
        f"Dataset {dataset} ({receipt['kind']}): {receipt['rows_read']:,} rows read, "
        f"{receipt['rows_stored']:,} stored, {receipt['rows_duplicate']:,} there already, "
        f"{receipt['rows_rejected']:,} rejected"
    )
    if withdrawn := receipt.get("rows_withdrawn"):
        print(f"  {withdrawn:,} stored earlier were withdrawn, since their orders are now void")
    for cause, count in list(receipt["rejected_causes"].items())[:5]:
        print(f"  {count:,}: {cause}")


def follow(client: Client, job: Job) -> dict[str, Any]:
    """Show a job's progress until it has made its version."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        line = bar.add_task(job["model"], total=1)
        return client.wait(
            job,
            lambda now: bar.update(
                line, completed=now["progress"], description=f"{job['model']}: {now['stage']}"
            ),
        )


def headline(version: dict[str, Any]) -> str:
    name, baseline = version["headline"], version["baseline"]
    ours, theirs = _figure(version["metrics"].get(name)), _figure(baseline.get(name))
    return f"{name} {ours}, against {theirs} for {baseline['name']}"


def print_version(version: dict[str, Any]) -> None:
    state = "is live" if version["live"] else f"is not live ({version['promotion']['reason']})"
    print(f"\nVersion {version['version']} of {version['model']} {state}: {headline(version)}")
    print(f"Measured on data that training did not see: {version['validation']['method']}")
    for name in _METRICS:
        if isinstance(value := version["metrics"].get(name), float):
            interval = version["metrics"].get(f"{name}_interval")
            print(
                f"  {name:<10} {value:.3f}"
                + (f"  (95%: {interval[0]:.3f} to {interval[1]:.3f})" if interval else "")
            )
    for warning in version["warnings"]:
        print(f"Note: {warning}")


def print_next_steps(version: dict[str, Any], row: dict[str, Any], url: str | None) -> None:
    model, request = version["model"], {"rows": [row], "reasons": 3}
    flags = f" --url {url}" if url else ""
    if not version["live"]:
        request["version"] = version["version"]
        flags += f" --version {version['version']}"
    body = shlex.quote(json.dumps(request, ensure_ascii=False))
    print("\nThe top tenth, with reasons:")
    print(f"  buycast export {model} --top-share 0.1 --reasons 3 --output top.csv{flags}")
    print("Over HTTP:" if url else "Over HTTP, after `buycast serve`:")
    endpoint = f"{(url or 'http://127.0.0.1:8000').rstrip('/')}/v1/models/{model}/score"
    print(f'  curl -H "Authorization: Bearer $BUYCAST_API_KEY" {endpoint} --json {body}')


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"

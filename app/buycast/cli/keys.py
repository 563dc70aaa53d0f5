from typing import Annotated
from urllib.parse import quote

import typer

from buycast.cli.connection import Url, connect

app = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True)


@app.command()
def create(
    name: str,
    scope: Annotated[list[str], typer.Option(help="admin, score or ingest; repeat it for more.")],
    url: Url = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    with connect(url, creates=True) as client:
        print(client.call("POST", "/v1/keys", {"name": name, "scopes": scope})["key"])


@app.command("list")
def list_keys(url: Url = None) -> None:
    """Print each key's id, scopes and name."""
    with connect(url) as client:
        for key in client.call("GET", "/v1/keys")["keys"]:
            print(
                key["id"], "revoked" if key["revoked_at"] else ",".join(key["scopes"]), key["name"], sep="\t"
            )


@app.command()
def revoke(id: str, url: Url = None) -> None:
    """Stop a key from working, on every replica."""
    with connect(url) as client:
        client.call("DELETE", f"/v1/keys/{quote(id, safe='')}")

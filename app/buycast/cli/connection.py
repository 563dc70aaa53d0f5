"""How a command reaches the API."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from buycast.client import Client

Url = Annotated[
    str | None,
    typer.Option(
        envvar="BUYCAST_URL",
        help="A running server, whose key is in BUYCAST_API_KEY. Without it, the local data folder is used.",
    ),
]


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise typer.BadParameter(f"{text!r} is not a JSON object such as '{{\"name\": 1}}'")
    return value


@contextmanager
def connect(url: str | None, worker: bool = False, creates: bool = False) -> Iterator["Client"]:
    """A client of the server at `url`, or of one that runs on the data folder for this command alone."""
    from buycast.client import Client

    if url:
        with Client(url) as client:
            yield client
        return
    from buycast.errors import NotFound
    from buycast.processes import Companion
    from buycast.settings import Settings
    from buycast.web.server import address, listen

    settings = Settings(api_processes=1)
    if not (creates or settings.database_url or settings.data_dir.exists()):
        raise NotFound(f"there is no data folder {settings.data_dir}; give --url, or set BUYCAST_DATA_DIR")
    key = settings.ensure_api_key()
    with listen("127.0.0.1", 0) as listener:
        url = address(listener)
        server = Companion("buycast.web.server:serve", settings, listener, worker)
    try:
        with Client(url, key) as client:
            yield client
    finally:
        server.ask_to_stop()
        server.wait()

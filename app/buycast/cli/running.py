"""The commands that run the service."""

from pathlib import Path
from typing import Annotated

import typer

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535)]


def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve a simulated shop, and train every task on it."""
    import threading

    from buycast.cli.demo import load_demo
    from buycast.logs import configure_logs
    from buycast.settings import Settings
    from buycast.web import server

    configure_logs("WARNING")
    settings, listener = Settings(), server.listen(host, port)
    if "data_dir" not in settings.model_fields_set:  # apart from a real shop's data
        settings.data_dir = Path("buycast-demo")
    shown = "the key in BUYCAST_API_KEY" if settings.api_key else f"the key {settings.ensure_api_key()}"
    url = server.address(listener)
    print(f"Open {url} and sign in with {shown}", flush=True)
    threading.Thread(target=load_demo, args=(url, settings.ensure_api_key()), daemon=True).start()
    server.serve(settings, listener, worker=True)


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    worker: Annotated[bool, typer.Option(help="Also run a worker for training jobs.")] = True,
) -> None:
    """Serve the API and the dashboard."""
    from buycast.database.migrate import open_database
    from buycast.keys.service import create_first_key
    from buycast.logs import configure_logs
    from buycast.settings import Settings
    from buycast.web import server

    configure_logs("INFO")
    settings, listener = Settings(), server.listen(host, port)
    database = open_database(settings)
    if not settings.api_key and (key := create_first_key(database)):
        print(f"Your admin key, shown only this once: {key}", flush=True)
    database.close()
    print(f"The dashboard is at {server.address(listener)}, and the API's docs under /docs", flush=True)
    server.serve(settings, listener, worker)


def worker() -> None:
    """Run a further worker on the same database."""
    from buycast.jobs.worker import work
    from buycast.logs import configure_logs
    from buycast.settings import Settings

    configure_logs("INFO")
    work(Settings())


def backup(file: Annotated[Path, typer.Argument(help="A file that does not exist yet.")]) -> None:
    """Copy the SQLite database, also while the service runs."""
    from buycast.database.backup import back_up
    from buycast.settings import Settings

    back_up(Settings(), file)
    print(f"Wrote {file}. To restore it, put it in an empty data folder as buycast.db")

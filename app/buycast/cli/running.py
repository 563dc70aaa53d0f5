"""The commands that run the service."""

from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: int = 8000,
    worker: Annotated[bool, typer.Option(help="Also run a worker for training jobs.")] = True,
) -> None:
    """Serve the API and the dashboard."""
    from buycast.database.migrate import open_database
    from buycast.keys.service import create_first_key
    from buycast.logs import configure_logs
    from buycast.settings import Settings
    from buycast.web import server

    configure_logs()
    settings, listener = Settings(), server.listen(host, port)
    database = open_database(settings)
    if not settings.api_key and (key := create_first_key(database)):
        print(f"Your admin key, shown only this once: {key}", flush=True)
    database.close()
    print(f"buycast is starting at http://{host}:{port}", flush=True)
    server.serve(settings, listener, worker)


def worker() -> None:
    """Run a further worker on the same database."""
    from buycast.jobs.worker import work
    from buycast.logs import configure_logs
    from buycast.settings import Settings

    configure_logs()
    work(Settings())

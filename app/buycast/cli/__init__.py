"""The `buycast` command. Each command imports what it needs when it runs, so `--help` is quick."""

import typer

from buycast.cli import running

app = typer.Typer(help="Predictions for online shops.", no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(running.serve)
app.command()(running.worker)

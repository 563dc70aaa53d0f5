"""The `buycast` command. Each command imports what it needs when it runs, so `--help` is quick."""

import sys

import typer

from buycast.cli import keys, running, scoring, training

app = typer.Typer(help="Predictions for online shops.", no_args_is_help=True, pretty_exceptions_enable=False)
for command in (running.demo, running.serve, running.worker, running.backup):
    app.command(rich_help_panel="Run the service")(command)
for action in (training.upload, training.train, training.promote, scoring.score, scoring.export):
    app.command(rich_help_panel="Use it")(action)
app.add_typer(keys.app, name="keys", rich_help_panel="Use it")


def main() -> None:
    try:
        app()
    except Exception as error:
        from buycast.cli.failures import explain

        sys.exit(f"buycast: {explain(error)}")

"""The `rosewire` command. Commands import what they need when they run, so that --help is quick."""

import io
import sys

import typer

from rosewire.commands.brief import brief
from rosewire.commands.detect import detect
from rosewire.commands.developments import developments
from rosewire.commands.evaluate import evaluate
from rosewire.commands.export import export
from rosewire.commands.publish import publish
from rosewire.commands.run import run
from rosewire.commands.serve import serve
from rosewire.commands.status import status
from rosewire.commands.up import up
from rosewire.commands.watch import watch
from rosewire.errors import UserError

app = typer.Typer(
    help="Find real-world events, and what is new in each, in a stream of microblog posts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(detect)
app.command()(brief)
app.command()(developments)
app.command()(evaluate)
app.command()(export)
app.command()(serve)
for command in (up, run, publish, watch, status):
    app.command(rich_help_panel="On Kafka")(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Its encoding may lack the posts' scripts, as on Windows.
    try:
        app()
    except UserError as error:
        print(f"rosewire: {error}", file=sys.stderr)
        sys.exit(1)

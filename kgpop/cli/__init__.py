"""The command line: parse, call, show."""

import os
import sqlite3
import sys
from typing import Annotated

import typer

from kgpop.cli import curate, graph, learn, ontology, read, teach
from kgpop.errors import KgpopError
from kgpop.resources import VERSION

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    read.populate,
    read.extract,
    read.load,
    graph.query,
    graph.export,
    graph.validate,
    curate.push,
    curate.forget,
    teach.lexicon,
    teach.teach,
    learn.dataset,
    learn.train,
    learn.eval,
):
    app.command()(command)
app.add_typer(curate.link_app, name="link")
app.add_typer(ontology.app, name="ontology")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"kgpop {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Read text, and fill an RDF graph with the events it reports.

    \b
    kgpop populate news.jsonl
    kgpop query dyads
    """


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="kgpop")
    except BrokenPipeError:  # `kgpop export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (KgpopError, OSError, sqlite3.Error) as error:
        from kgpop.cli.display import say

        say(f"Error: {error}")
        sys.exit(2)

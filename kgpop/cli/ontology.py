"""The commands about ontologies."""

from typing import Annotated

import typer

import kgpop
from kgpop.cli import options

app = typer.Typer(no_args_is_help=True, help="Look at ontologies.")


@app.command()
def show(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME|FILE]...", help="By default, the built-in ones."),
    ] = None,
    ontology: options.Ontologies = None,
    format: options.TableFormat = "table",
) -> None:
    """Print an ontology's class-property queries.

    \b
    kgpop ontology show wikidata
    """
    from kgpop.cli.display import show_table
    from kgpop.graph.results import Table

    queries = kgpop.ontology.show(*names or (), *ontology or ())
    rows = ([q.event_class.id, q.property.id, q.property.range.value, str(q)] for q in queries)
    show_table(Table(["class", "property", "range", "query"], rows), format)

"""The commands that read a store."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import kgpop
from kgpop import defaults
from kgpop.cli import options
from kgpop.errors import KgpopError

if TYPE_CHECKING:
    from kgpop.handover.quickstatements import Batch

_SHOWN_ROWS = 50


def query(
    query: Annotated[
        str | None,
        typer.Argument(metavar="NAME|FILE|SPARQL", help="Leave out to list the saved queries."),
    ] = None,
    store: options.Store = defaults.STORE,
    format: options.TableFormat = "table",
    param: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="NAME=VALUE", help="May be repeated."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help=f"At most N rows; a table shows {_SHOWN_ROWS} by default."
        ),
    ] = None,
) -> None:
    """Run a saved query, a file of SPARQL, or SPARQL itself.

    \b
    kgpop query dyads -p country=KEN -p from=2025-03 --format csv
    """
    from kgpop.api import query_table
    from kgpop.cli.display import show_table
    from kgpop.graph.queries import saved_queries
    from kgpop.graph.results import Table

    if query is None:
        rows = [[name, about, ", ".join(names)] for name, (about, names) in saved_queries().items()]
        show_table(Table(["query", "gives", "parameters"], rows), format)
        return
    pairs = [pair.partition("=") for pair in param or ()]
    parameters = {name.strip().replace("-", "_"): value for name, _, value in pairs}
    if not all(equals for _, equals, _ in pairs) or len(parameters) < len(pairs):
        raise KgpopError("give each parameter once, as --param NAME=VALUE")
    with query_table(query, store, parameters, limit) as table:
        show_table(table, format, _SHOWN_ROWS if limit is None else None)


def export(
    context: typer.Context,
    store: options.Store = defaults.STORE,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="turtle|ntriples|jsonld|csv|wikibase|quickstatements",
            help="By default from --out's suffix, or turtle.",
        ),
    ] = None,
    out: options.Out = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(help=f"For QuickStatements: the bar; by default {defaults.MIN_CONFIDENCE}."),
    ] = None,
    new_items: Annotated[
        bool, typer.Option("--new-items", help="Also create items for events that Wikidata lacks.")
    ] = False,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="EVENT|FILE", help="Events that you have reviewed. May be repeated."),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Include what was exported before.")
    ] = False,
    held: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write what was held back, and why, as CSV.")
    ] = None,
) -> None:
    """Write the whole graph as RDF, its events as one CSV table, or a batch for Wikidata.

    \b
    kgpop export --format csv > events.csv
    """
    batch = kgpop.export(**options.given(context, "held"))
    sys.stdout.flush()
    if batch:
        _show_batch(batch, held)


def _show_batch(batch: "Batch", held: str | None) -> None:
    from kgpop.cli.display import counted, say
    from kgpop.files import replacing
    from kgpop.graph.results import Table, write_csv

    say(
        f"{counted(batch.statements, 'new statement')}, {counted(batch.references, 'reference')} "
        f"for known ones, and {counted(batch.items, 'new item')}."
    )
    if batch.held:
        say("Held back" + (":" if held else " (--held FILE lists each):"))
        say("\n".join(f"  {count:,}: {reason}" for reason, count in batch.reasons.most_common()))
    if held:
        with replacing(held) as stream:
            write_csv(
                Table(["event", "label", "property", "reason"], map(list, batch.held)), stream
            )


def validate(
    context: typer.Context,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="An RDF file, in place of the store.")
    ] = None,
    store: options.Store = defaults.STORE,
    ontology: options.Ontologies = None,
    shapes: options.Shapes = None,
) -> None:
    """Check a store or an RDF file against the SHACL shapes.

    Names each failing node, and exits with 1 if there is one.

    \b
    kgpop validate events.ttl --shapes mine.ttl
    """
    from kgpop.cli.display import counted, printable, say

    report = kgpop.validate(**options.given(context))
    for violation in report.violations:
        print(printable(str(violation)))
    checked = f"{counted(report.triples, 'triple')}, {counted(report.events, 'event')}"
    if not report.conforms:
        say(f"{counted(len({v.node for v in report.violations}), 'node')} failed ({checked}).")
        raise typer.Exit(1)
    print(f"Valid: {checked}.")

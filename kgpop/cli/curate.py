"""The commands that link a store, take things out of it, and push it."""

import shlex
from typing import Annotated, Any

import typer

import kgpop
from kgpop import defaults
from kgpop.cli import options

link_app = typer.Typer()


@link_app.callback(invoke_without_command=True)
@options.also(options.linking, options.comparing)
def link(
    context: typer.Context,
    store: options.Store = defaults.STORE,
    contact: options.Contact = None,
    refresh: options.Refresh = False,
    **_: Any,
) -> None:
    """Link a store's values again, and compare its events with a graph.

    Nothing is extracted again. `kgpop link index` makes an index to link with.

    \b
    kgpop link --link names.index --against events.ttl
    """
    if context.invoked_subcommand:
        return
    from kgpop.cli.display import compared, counted, progress_bar, say

    with progress_bar("Stopped. What was linked is kept; run the same command again.") as progress:
        summary = kgpop.link(**options.given(context), progress=progress)
    say(f"{counted(summary.linked, 'value')} linked in {counted(summary.documents, 'document')}.")
    if summary.rejected:
        say(f"Rejected by validation: {summary.rejected.total():,}. See kgpop query rejected.")
    if context.params["against"]:
        say(compared(summary.compared))


@link_app.command()
def index(
    context: typer.Context,
    source: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="RDF files, tables of items, a store or an endpoint."
        ),
    ],
    out: Annotated[
        str, typer.Option("--out", "-o", metavar="FILE", help="The index.")
    ] = defaults.INDEX,
    contact: options.Contact = None,
    refresh: options.Refresh = False,
) -> None:
    """Index a graph's labels, aliases, types and popularity, on disk.

    \b
    kgpop link index entities.tsv.gz --out names.index
    """
    from kgpop.cli.display import counted, progress_bar, say

    with progress_bar("Stopped.") as progress:
        made = kgpop.link_index(**options.given(context), progress=progress)
    say(
        f"Indexed {counted(made.names, 'name')} of {counted(made.items, 'item')}.\n"
        f"Next: kgpop populate INPUT --link {shlex.quote(out)}"
    )


def forget(
    context: typer.Context,
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="DOCUMENT|RUN...", help="A document's id, URL or IRI, or a run's IRI."
        ),
    ],
    store: options.Store = defaults.STORE,
) -> None:
    """Remove documents or runs, and all that rests only on them.

    `kgpop query documents` and `kgpop query runs` list them.

    \b
    kgpop forget article-17
    """
    from kgpop.cli.display import counted, progress_bar, say

    with progress_bar("Stopped. If it had begun, the next command on this store finishes it."):
        gone = kgpop.forget(**options.given(context))
    say(
        f"Forgot {counted(gone.documents, 'document')} and {counted(gone.readings, 'reading')}; "
        f"{counted(max(0, gone.events), 'event')} went with them."
    )


def push(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="A SPARQL Update or Graph Store endpoint.")],
    store: options.Store = defaults.STORE,
    graph: Annotated[
        str | None, typer.Option(metavar="IRI", help="A named graph, in place of the default one.")
    ] = None,
    protocol: Annotated[
        str | None,
        typer.Option(metavar="update|graph-store", help="By default from the URL's path."),
    ] = None,
    batch_size: Annotated[int, typer.Option(help="Triples a request.")] = defaults.PUSHED_TRIPLES,
) -> None:
    """Load a store into another triple store. Safe to repeat.

    \b
    kgpop push http://localhost:7878/update
    """
    from kgpop.cli.display import counted, progress_bar, say

    with progress_bar("Stopped. Run the same command again.") as progress:
        pushed = kgpop.push(**options.given(context), progress=progress)
    say(f"Sent {counted(pushed.triples, 'triple')} in {counted(pushed.requests, 'request')}.")
    if pushed.outdated and pushed.removed:
        say(f"Replaced or removed {counted(pushed.outdated, 'node')} of an earlier push.")
    elif pushed.outdated:
        say(
            f"Old triples of {counted(pushed.outdated, 'node')} remain there, since this protocol "
            "cannot remove them. Clear the graph first, or always push to a SPARQL Update endpoint."
        )
        raise typer.Exit(1)

"""The commands that read documents."""

import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import typer

import kgpop
from kgpop import defaults
from kgpop.cli import asking, options

if TYPE_CHECKING:
    from kgpop.summary import Summary

_RESUME = "Stopped. What was stored is kept; run the same command to go on."


@options.also(*options.STORING, options.reading, *asking.ALL, asking.dry_run)
def populate(
    context: typer.Context,
    inputs: options.Inputs,
    store: options.Store = defaults.STORE,
    ontology: options.Ontologies = None,
    extractor: options.Extractor = None,
    model: options.Model = defaults.MODEL,
    shapes: options.Shapes = None,
    base: options.Base = None,
    **_: Any,
) -> None:
    """Read news and add its events to a store.

    Running it again adds only what is new, so a stopped run resumes.

    \b
    kgpop populate articles/ more.csv --store events --text-column body
    """
    from kgpop.cli.display import progress_bar

    with progress_bar(_RESUME) as progress:
        summary = kgpop.populate(**options.given(context), progress=progress)
    _close(summary, store)


@options.also(options.linking, options.reading, *asking.ALL, asking.dry_run)
def extract(
    context: typer.Context,
    inputs: options.Inputs,
    out: options.Out = None,
    ontology: options.Ontologies = None,
    extractor: options.Extractor = None,
    model: options.Model = defaults.MODEL,
    **_: Any,
) -> None:
    """Print each document's events as labelled JSON Lines.

    \b
    echo "Kenya accused Somali rebels on Monday." | kgpop extract - --date 2025-03-12
    """
    from kgpop.cli.display import counted, left_out, progress_bar, say
    from kgpop.files import refuse_overwriting, replacing

    refuse_overwriting(out, inputs)
    documents = mentions = unreadable = failed = 0
    dry_run = context.params["dry_run"]
    with (
        progress_bar("Stopped.", hidden=not out and sys.stdout.isatty()) as progress,
        replacing(out) if out and not dry_run else nullcontext(sys.stdout.buffer) as stream,
    ):
        for result in kgpop.extract(**options.given(context, "out"), progress=progress):
            stream.write(b"" if dry_run else result.to_line())
            if isinstance(result, kgpop.Unreadable):
                unreadable, failed = unreadable + 1, failed + isinstance(result, kgpop.Failed)
            else:
                documents, mentions = documents + 1, mentions + len(result.mentions)
        stream.flush()
    if not dry_run:
        say(f"{counted(mentions, 'mention')} of events in {counted(documents, 'document')}.")
    if unreadable:
        say("\n".join(left_out(unreadable - failed, failed)))
        raise typer.Exit(1)


@options.also(*options.STORING)
def load(
    context: typer.Context,
    labelled: options.LabelledFiles,
    store: options.Store = defaults.STORE,
    ontology: options.Ontologies = None,
    shapes: options.Shapes = None,
    base: options.Base = None,
    contact: options.Contact = None,
    **_: Any,
) -> None:
    """Validate labelled JSON Lines and add their events to a store.

    \b
    kgpop extract news.jsonl | kgpop load - --store events
    """
    from kgpop.cli.display import progress_bar

    with progress_bar(_RESUME) as progress:
        summary = kgpop.load(**options.given(context), progress=progress)
    _close(summary, store)


def _close(summary: "Summary", store: str) -> None:
    from kgpop.cli.display import show_summary

    if not (summary.usage and summary.usage.estimated):
        show_summary(summary, store)
    if summary.unreadable or (summary.usage and summary.usage.stopped):
        raise typer.Exit(1)

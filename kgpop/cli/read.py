"""The commands that read documents."""

import json
import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import typer

import kgpop
from kgpop import defaults
from kgpop.cli import options

if TYPE_CHECKING:
    from kgpop.summary import Summary

_RESUME = "Stopped. What was stored is kept; run the same command to go on."


def populate(
    context: typer.Context,
    inputs: options.Inputs,
    store: options.Store = defaults.STORE,
    ontology: options.Ontologies = None,
    extractor: options.Extractor = None,
    model: options.Model = defaults.MODEL,
    shapes: options.Shapes = None,
    base: options.Base = None,
    text_column: options.Column = None,
    id_column: options.Column = None,
    date_column: options.Column = None,
    title_column: options.Column = None,
    url_column: options.Column = None,
    outlet_column: options.Column = None,
    date: options.Date = None,
    date_order: options.DateOrder = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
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


def extract(
    context: typer.Context,
    inputs: options.Inputs,
    out: options.Out = None,
    ontology: options.Ontologies = None,
    extractor: options.Extractor = None,
    model: options.Model = defaults.MODEL,
    text_column: options.Column = None,
    id_column: options.Column = None,
    date_column: options.Column = None,
    title_column: options.Column = None,
    url_column: options.Column = None,
    outlet_column: options.Column = None,
    date: options.Date = None,
    date_order: options.DateOrder = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Print each document's events as labelled JSON Lines.

    \b
    echo "Kenya accused Somali rebels on Monday." | kgpop extract - --date 2025-03-12
    """
    from kgpop.cli.display import counted, progress_bar, say
    from kgpop.files import refuse_overwriting, replacing

    refuse_overwriting(out, inputs)
    documents = mentions = unreadable = 0
    with (
        progress_bar("Stopped.", hidden=not out and sys.stdout.isatty()) as progress,
        replacing(out) if out else nullcontext(sys.stdout.buffer) as stream,
    ):
        for result in kgpop.extract(**options.given(context, "out"), progress=progress):
            stream.write(_json_line(result.to_json()))
            if isinstance(result, kgpop.Unreadable):
                unreadable += 1
            else:
                documents, mentions = documents + 1, mentions + len(result.mentions)
        stream.flush()
    say(f"{counted(mentions, 'mention')} of events in {counted(documents, 'document')}.")
    if unreadable:
        say(f"Could not read {counted(unreadable, 'record')}, named above.")
        raise typer.Exit(1)


def load(
    context: typer.Context,
    labelled: options.LabelledFiles,
    store: options.Store = defaults.STORE,
    ontology: options.Ontologies = None,
    shapes: options.Shapes = None,
    base: options.Base = None,
) -> None:
    """Validate labelled JSON Lines and add their events to a store.

    \b
    kgpop extract news.jsonl | kgpop load - --store events
    """
    from kgpop.cli.display import progress_bar

    with progress_bar(_RESUME) as progress:
        summary = kgpop.load(**options.given(context), progress=progress)
    _close(summary, store)


def _json_line(record: dict[str, Any]) -> bytes:
    line = json.dumps(record, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":  # some readers would break the line at these
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return f"{line}\n".encode(errors="replace")


def _close(summary: "Summary", store: str) -> None:
    from kgpop.cli.display import show_summary

    show_summary(summary, store)
    if summary.unreadable:
        raise typer.Exit(1)

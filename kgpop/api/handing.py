"""The commands that hand a store over: export and push."""

import sys
from contextlib import closing, nullcontext
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING

from kgpop import defaults
from kgpop.api.arguments import Terms, as_terms
from kgpop.errors import KgpopError
from kgpop.files import StrPath, replacing
from kgpop.graph import exports
from kgpop.graph.store import Store
from kgpop.graph.stored import Facts
from kgpop.graph.terms import KG, iri, node
from kgpop.progress import Progress

if TYPE_CHECKING:
    import pyoxigraph as ox

    from kgpop.handover.push import Pushed
    from kgpop.handover.quickstatements import Batch

_QUICK, _WIKIBASE = "quickstatements", "wikibase"


def export(
    store: StrPath = defaults.STORE,
    out: StrPath | IO[bytes] | None = None,
    *,
    format: str | None = None,
    min_confidence: float | None = None,
    new_items: bool = False,
    accept: Terms = (),
    again: bool = False,
) -> "Batch | None":
    """Stream the graph to a file, which appears only when whole, or else to standard output.

    `format` follows the file's suffix, and is otherwise Turtle. The other options are for
    QuickStatements, whose batch is returned with what was held back.
    """
    suffix = Path(out).suffix.lower() if isinstance(out, str | PathLike) else ""
    form = (format or (exports.SUFFIXES | {".qs": _QUICK}).get(suffix or ".ttl", "")).lower()
    if form not in (formats := (*exports.FORMATS, _WIKIBASE, _QUICK)):
        raise KgpopError(f"--format must be one of: {', '.join(formats)}")
    if form != _QUICK and (min_confidence is not None or new_items or accept or again):
        raise KgpopError(
            f"--min-confidence, --new-items, --accept and --again are for --format {_QUICK}"
        )
    source = Store(store)
    opened = (
        replacing(out) if isinstance(out, str | PathLike) else nullcontext(out or sys.stdout.buffer)
    )
    if form == _QUICK:
        from kgpop.handover.memory import Memory
        from kgpop.handover.quickstatements import Batch, Rules, commands

        bar, batch = defaults.MIN_CONFIDENCE if min_confidence is None else min_confidence, Batch()
        if not 0 <= bar <= 1:
            raise KgpopError("--min-confidence must be from 0 to 1")
        with source.reading() as graph, closing(Memory(source.path)) as memory:
            rules = Rules(bar, new_items, {_event(graph, name) for name in as_terms(accept)})
            with opened as stream:
                stream.writelines(
                    map(str.encode, commands(graph, rules, () if again else memory, batch))
                )
                stream.flush()
            memory.remember(batch.exported)
        return batch
    with opened as stream:
        if form == _WIKIBASE:
            from kgpop.handover.wikibase import write_wikibase

            with source.reading() as graph:
                write_wikibase(graph, source.base, stream)
        else:
            exports.write_export(source, form, stream)
    return None


def _event(graph: "ox.Store", name: str) -> str:
    term = iri(name.strip("<>"))
    facts = Facts(graph, node(term) if term else None)
    event = facts.of(KG.mergedInto) if facts.term(KG.mergedInto) else facts
    if not event.is_a(KG.Event):
        raise KgpopError(f"--accept takes the IRIs of events, and the store has no {name}")
    return str(event.subject.value)


def push(
    url: str,
    store: StrPath = defaults.STORE,
    *,
    graph: str | None = None,
    protocol: str | None = None,
    batch_size: int = defaults.PUSHED_TRIPLES,
    progress: Progress | None = None,
) -> "Pushed":
    """Load a store into a SPARQL Update or Graph Store endpoint. Repeating it does no harm."""
    from kgpop.handover.push import Push

    return Push(url, graph, protocol).run(Store(store), batch_size, progress or Progress())

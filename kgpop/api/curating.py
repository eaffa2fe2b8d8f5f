"""The commands that link a store, compare it with a graph, and take things out of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kgpop import curation, defaults
from kgpop.api.arguments import Paths, as_paths
from kgpop.errors import KgpopError
from kgpop.events import Document, Span, Value
from kgpop.files import StrPath, inner_suffix
from kgpop.graph.store import Store
from kgpop.linking import Sought, open_linker
from kgpop.ontology import Range
from kgpop.progress import Progress
from kgpop.remote import cache_folder
from kgpop.resolve.context import Context
from kgpop.resolve.entities import resolve_entity
from kgpop.summary import Summary

if TYPE_CHECKING:
    from kgpop.sources import Source

_TABLES = (".tsv", ".csv", ".tab")


class Indexed(NamedTuple):
    items: int
    names: int


@contextmanager
def opened(
    graph: Paths, contact: str | None, refresh: bool, progress: Progress
) -> Iterator["Source | None"]:
    if not graph:
        yield None
        return
    from kgpop.sources import Access, open_source

    access = Access(cache_folder() / "queries.sqlite", contact, defaults.TIMEOUT, refresh)
    with open_source(as_paths(graph), access, progress) as source:
        yield source


def link(
    store: StrPath = defaults.STORE,
    *,
    link: StrPath | None = None,
    against: Paths = (),
    contact: str | None = None,
    refresh: bool = False,
    progress: Progress | None = None,
) -> Summary:
    """Link a store's values again, with no extracting, and compare its events `against` a graph.

    With no `link`, earlier links stay and the default linker adds what it can.
    """
    progress, found = progress or Progress(), Store(store)
    linker = open_linker(link, contact, progress)
    with opened(against, contact, refresh, progress) as source:
        summary = curation.relink(found, linker, progress)
        if source:
            summary.compared = curation.compare(found, source, progress, again=True)
    return summary


def link_index(
    source: Paths,
    out: StrPath = defaults.INDEX,
    *,
    contact: str | None = None,
    refresh: bool = False,
    progress: Progress | None = None,
) -> Indexed:
    """Index the names of a graph: RDF files, tables of items, a store or an endpoint."""
    from kgpop.graph.rdf_files import read_rdf
    from kgpop.linking.facts import facts_of_table, facts_of_triples
    from kgpop.linking.index import build_index, is_index
    from kgpop.sources.source import as_term

    progress, out, paths = progress or Progress(), Path(out), [Path(p) for p in as_paths(source)]
    if out.exists() and not is_index(out):
        raise KgpopError(f"{out} exists and is not an index. Choose another --out.")
    if any(
        str(place).lower() in ("wikidata", "dbpedia") and not Path(place).exists()
        for place in paths
    ):
        raise KgpopError(
            "that graph is too large to index over its endpoint. Use a dump, or --link wikidata."
        )
    files = paths if paths and all(path.is_file() for path in paths) else []
    with opened(() if files else source, contact, refresh, progress) as graph:
        rows = graph.stream("link/triples", {}) if graph else ()
        facts = [facts_of_triples((row["subject"], row["predicate"], row["value"]) for row in rows)]
        for path in files:
            if inner_suffix(path) in _TABLES:
                facts.append(facts_of_table(path, progress))
            else:
                triples = (
                    (as_term(q.subject), as_term(q.predicate), as_term(q.object))
                    for q in read_rdf(path)
                )
                facts.append(facts_of_triples(triples))
        return Indexed(*build_index(chain.from_iterable(facts), out, progress))


def link_names(
    text: str,
    spans: Sequence[tuple[int, int]],
    *,
    link: StrPath | None = None,
    date: str | None = None,
    contact: str | None = None,
) -> list[str | None]:
    """The item, as a CURIE or IRI, that the words at each start and end name; None if unsure."""
    if not all(0 <= start < end <= len(text) for start, end in spans):
        raise KgpopError("each span must be a start and a later end within the text")
    context, linker = Context(Document("", text, date)), open_linker(link, contact, Progress())
    kind = Range.ENTITY if link else Range.PLACE
    values = (resolve_entity(Value("", Span.of(text, *span)), kind, context) for span in spans)
    (linked,) = linker.link_values([(context, [Sought(value, kind) for value in values])])
    return [str(v.value) if v.label or str(v.value).startswith("wd:") else None for v in linked]


def forget(names: str | Sequence[str], store: StrPath = defaults.STORE) -> curation.Forgotten:
    """Remove documents, by id, URL or IRI, or runs, by IRI, and all that rests only on them."""
    return curation.forget(Store(store), [names] if isinstance(names, str) else names)

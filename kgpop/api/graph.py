"""The commands that fill a store and read it."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import pyoxigraph as ox

from kgpop import defaults, pipeline
from kgpop.api.arguments import Paths, as_paths, choose_extractor, split_options
from kgpop.dataset_folder import PARTS, ontologies_beside, part_of
from kgpop.errors import KgpopError
from kgpop.events import Labelled, Unreadable
from kgpop.extractors import Extractor
from kgpop.files import StrPath, replacing
from kgpop.graph import check, exports, queries, results
from kgpop.graph.shapes import read_shapes
from kgpop.graph.store import Store
from kgpop.ontology import OntologySources, load_ontologies
from kgpop.progress import Progress
from kgpop.read import Inputs, Reader
from kgpop.summary import Summary

if TYPE_CHECKING:
    import rdflib


def populate(
    inputs: Inputs,
    store: StrPath = defaults.STORE,
    *,
    ontology: OntologySources = (),
    extractor: str | Extractor | None = None,
    model: StrPath = defaults.MODEL,
    shapes: Paths = (),
    base: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Read `inputs`, extract their events, validate them and add them to `store`.

    `inputs` are paths, globs, Documents or dicts; `options` takes the fields of ReadOptions and
    AskOptions, such as `text_column` and `endpoint`. A document goes in whole or not at all, and
    one that is already there is skipped, so a stopped run can simply be run again. Records that
    cannot be read do not raise: they are in the summary's `unreadable`.
    """
    progress = progress or Progress()
    reading, asking = split_options(options)
    reader = Reader(inputs, reading, progress)
    chosen = choose_extractor(extractor, model, ontology, asking, progress)
    if asking.dry_run:
        return pipeline.estimate(reader, chosen, progress)
    return pipeline.populate_store(
        reader, chosen, _writable(store, base, shapes), as_paths(shapes), progress
    )


def extract(
    inputs: Inputs,
    *,
    ontology: OntologySources = (),
    extractor: str | Extractor | None = None,
    model: StrPath = defaults.MODEL,
    progress: Progress | None = None,
    **options: Any,
) -> Iterator[Labelled | Unreadable]:
    """Yield one resolved result for each record of `inputs`, lazily and in order."""
    progress = progress or Progress()
    reading, asking = split_options(options)
    reader = Reader(inputs, reading, progress)
    chosen = choose_extractor(extractor, model, ontology, asking, progress)
    if asking.dry_run:
        return iter(pipeline.estimate(reader, chosen, progress).unreadable)
    return pipeline.extract_documents(reader, chosen, progress)


def load(
    labelled: Inputs,
    store: StrPath = defaults.STORE,
    *,
    ontology: OntologySources = (),
    shapes: Paths = (),
    base: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Validate labelled documents and add them to `store`, with the guarantees of `populate`."""
    progress = progress or Progress()
    reader, ontologies = (
        Reader(part_of(labelled, *PARTS), None, progress),
        load_ontologies(ontology) or ontologies_beside(labelled),
    )
    return pipeline.load_store(
        reader, ontologies, _writable(store, base, shapes), as_paths(shapes), progress
    )


@contextmanager
def query_table(
    query: StrPath, store: StrPath, parameters: Mapping[str, object], limit: int | None
) -> Iterator[results.Table]:
    """The rows of `query` as they come, without holding them all."""
    sparql = queries.prepare(query, parameters)
    with Store(store).reading() as graph:
        table = results.to_table(queries.run(graph, sparql))
        yield results.Table(table.columns, islice(table.rows, limit))


def query(
    query: StrPath,
    store: StrPath = defaults.STORE,
    *,
    parameters: Mapping[str, object] | None = None,
    limit: int | None = None,
) -> list[dict[str, Any]]:
    """Run a saved query by name, a file of SPARQL, or SPARQL itself. Each row is a dict."""
    with query_table(query, store, parameters or {}, limit) as table:
        return list(results.to_dicts(table))


def rdflib_graph(
    store: StrPath = defaults.STORE,
    query: StrPath | None = None,
    *,
    parameters: Mapping[str, object] | None = None,
) -> "rdflib.Graph":
    """The whole graph, or the answer to a CONSTRUCT or DESCRIBE query, in memory."""
    with Store(store).reading() as graph:
        if query is None:
            return results.to_rdflib(exports.all_triples(graph))
        answer = queries.run(graph, queries.prepare(query, parameters or {}))
        if not isinstance(answer, ox.QueryTriples):
            raise KgpopError("only a CONSTRUCT or DESCRIBE query gives a graph")
        return results.to_rdflib(answer)


def export(
    store: StrPath = defaults.STORE,
    out: StrPath | IO[bytes] | None = None,
    *,
    format: str | None = None,
) -> None:
    """Stream the graph to a file, which appears only when whole, or else to standard output.

    `format` follows the file's suffix, and is otherwise Turtle.
    """
    suffix = Path(out).suffix.lower() if isinstance(out, str | PathLike) else ""
    form = (format or exports.SUFFIXES.get(suffix or ".ttl", "")).lower()
    if form not in exports.FORMATS:
        raise KgpopError(f"--format must be one of: {', '.join(exports.FORMATS)}")
    source = Store(store)
    if isinstance(out, str | PathLike):
        with replacing(out) as stream:
            exports.write_export(source, form, stream)
    else:
        exports.write_export(source, form, out or sys.stdout.buffer)


def validate(
    file: StrPath | None = None,
    store: StrPath = defaults.STORE,
    *,
    ontology: OntologySources = (),
    shapes: Paths = (),
) -> check.Report:
    """Check an RDF file, or else a store, against the shapes."""
    if file is None or Path(file).is_dir():
        return check.check_store(Store(file or store), load_ontologies(ontology), as_paths(shapes))
    return check.check_file(Path(file), load_ontologies(ontology), as_paths(shapes))


def _writable(store: StrPath, base: str | None, shapes: Paths) -> Store:
    """Faulty shapes are refused first, so that a mistake leaves no empty store behind."""
    for path in as_paths(shapes):
        read_shapes(Path(path))
    return Store.create_or_open(store, base)

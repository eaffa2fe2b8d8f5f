"""The commands that fill a store and read it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from kgpop import curation, defaults, pipeline
from kgpop.api.arguments import Paths, as_paths, choose_extractor, split_options
from kgpop.api.curating import opened
from kgpop.dataset_folder import PARTS, ontologies_beside, part_of
from kgpop.errors import KgpopError
from kgpop.events import Labelled, Unreadable
from kgpop.extractors import Extractor
from kgpop.files import StrPath
from kgpop.graph import check, exports, queries, results
from kgpop.graph.shapes import read_shapes
from kgpop.graph.store import Store
from kgpop.linking import open_linker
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
    link: StrPath | None = None,
    against: Paths = (),
    replace: bool = False,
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
    linker = open_linker(link, asking.contact, progress)
    with opened(against, asking.contact, False, progress) as target:
        intake = pipeline.Intake(_writable(store, base, shapes), as_paths(shapes), linker, replace)
        summary = pipeline.populate_store(reader, chosen, intake, progress)
        if target:
            summary.compared = curation.compare(intake.store, target, progress, again=False)
    return summary


def extract(
    inputs: Inputs,
    *,
    ontology: OntologySources = (),
    extractor: str | Extractor | None = None,
    model: StrPath = defaults.MODEL,
    link: StrPath | None = None,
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
    linker = open_linker(link, asking.contact, progress)
    return pipeline.extract_documents(reader, chosen, progress, linker)


def load(
    labelled: Inputs,
    store: StrPath = defaults.STORE,
    *,
    ontology: OntologySources = (),
    shapes: Paths = (),
    base: str | None = None,
    link: StrPath | None = None,
    against: Paths = (),
    replace: bool = False,
    contact: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Validate labelled documents and add them to `store`, with the guarantees of `populate`."""
    progress = progress or Progress()
    reader, ontologies = (
        Reader(part_of(labelled, *PARTS), None, progress),
        load_ontologies(ontology) or ontologies_beside(labelled),
    )
    linker = open_linker(link, contact, progress)
    with opened(against, contact, False, progress) as target:
        intake = pipeline.Intake(_writable(store, base, shapes), as_paths(shapes), linker, replace)
        summary = pipeline.load_store(reader, ontologies, intake, progress)
        if target:
            summary.compared = curation.compare(intake.store, target, progress, again=False)
    return summary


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

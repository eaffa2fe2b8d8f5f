"""Validating a whole store, or an RDF file from anywhere."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.files import StrPath
from kgpop.graph.shapes import all_shapes, schema_of
from kgpop.graph.store import Store
from kgpop.graph.terms import KG, RDF, node
from kgpop.graph.validation import Violation, make_validator
from kgpop.ontology import Ontology, built_in_names, load_ontology


@dataclass(frozen=True, slots=True)
class Report:
    violations: list[Violation]
    triples: int
    events: int

    @property
    def conforms(self) -> bool:
        return not self.violations

    def __bool__(self) -> bool:
        return self.conforms


def check_store(store: Store, ontologies: Sequence[Ontology], shapes: Sequence[StrPath]) -> Report:
    with store.reading() as graph:
        return _check(graph, schema_of([*store.ontologies(), *ontologies]), shapes)


def check_file(path: Path, ontologies: Sequence[Ontology], shapes: Sequence[StrPath]) -> Report:
    """An export carries its ontologies; for other files they are the built-in and given ones."""
    name = path.name.lower().removesuffix(".gz")
    form = ox.RdfFormat.from_extension(Path(name).suffix[1:])
    if form is None:
        raise KgpopError(f"{path} is not named as RDF: use .ttl, .nt, .jsonld, .rdf, .nq or .trig")
    graph = ox.Store()
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            quads = ox.parse(stream, form, base_iri=path.resolve().as_uri())  # type: ignore[arg-type]
            graph.extend(ox.Quad(quad.subject, quad.predicate, quad.object) for quad in quads)
    except (SyntaxError, OSError, EOFError) as error:
        raise KgpopError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from error
    count = len(graph)
    graph.extend(schema_of([*map(load_ontology, built_in_names()), *ontologies]))
    return _check(graph, graph, shapes, count)


def _check(
    graph: ox.Store, schema: ox.Store, shapes: Sequence[StrPath], count: int | None = None
) -> Report:
    triples = graph.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=ox.DefaultGraph()) or b""
    violations = make_validator(all_shapes(schema, shapes))(triples.decode())
    events = sum(1 for _ in graph.quads_for_pattern(None, node(RDF.type), node(KG.Event)))
    return Report(violations, triples.count(b"\n") if count is None else count, events)

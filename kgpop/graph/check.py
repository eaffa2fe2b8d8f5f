"""Validating a whole store, or an RDF file from anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyoxigraph as ox

from kgpop.files import StrPath
from kgpop.graph.rdf_files import read_rdf
from kgpop.graph.shapes import all_shapes, schema_of
from kgpop.graph.store import Store
from kgpop.graph.terms import KG, RDF, node
from kgpop.graph.validation import Violation, make_validator
from kgpop.ontology import Ontology, load_ontology, shipped_names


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
    """An export carries its ontologies; for other files they are the shipped and given ones."""
    graph = ox.Store()
    graph.extend(read_rdf(path))
    count = len(graph)
    graph.extend(schema_of([*map(load_ontology, shipped_names()), *ontologies]))
    return _check(graph, graph, shapes, count)


def _check(
    graph: ox.Store, schema: ox.Store, shapes: Sequence[StrPath], count: int | None = None
) -> Report:
    triples = graph.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=ox.DefaultGraph()) or b""
    violations = make_validator(all_shapes(schema, shapes))(triples.decode())
    events = sum(1 for _ in graph.quads_for_pattern(None, node(RDF.type), node(KG.Event)))
    return Report(violations, triples.count(b"\n") if count is None else count, events)

"""The whole graph as RDF, or its events as one flat table. Both stream."""

from collections import defaultdict
from collections.abc import Iterator
from typing import IO

import pyoxigraph as ox

from kgpop.graph.queries import select
from kgpop.graph.results import Cell, Table, cell, write_csv
from kgpop.graph.store import Store
from kgpop.namespaces import KG, PREFIXES
from kgpop.ontology import Ontology, Property, Range

RDF_FORMATS = {
    "turtle": ox.RdfFormat.TURTLE,
    "ntriples": ox.RdfFormat.N_TRIPLES,
    "jsonld": ox.RdfFormat.JSON_LD,
}
FORMATS = (*RDF_FORMATS, "csv")
SUFFIXES = {
    ".ttl": "turtle",
    ".nt": "ntriples",
    ".jsonld": "jsonld",
    ".json": "jsonld",
    ".csv": "csv",
}

_CLASS_COLUMNS = ("event", "ontology", "class", "class_label")
_EVENT_COLUMNS = (
    "category",
    "quad_class",
    "goldstein",
    "label",
    "earliest",
    "latest",
    "precision",
    "date_source",
    "modality",
    "confidence",
)
_SOURCE_COLUMNS = ("document", "published", "title", "outlet", "url", "trigger", "quote")
_SEPARATOR = "; "


def all_triples(graph: ox.Store) -> Iterator[ox.Triple]:
    return (quad.triple for quad in graph.quads_for_pattern(None, None, None, ox.DefaultGraph()))


def write_export(store: Store, form: str, output: IO[bytes]) -> None:
    with store.reading() as graph:
        if form == "csv":
            write_csv(_event_table(graph, store.ontologies()), output)
        else:
            own = {
                kind: f"{store.base}{kind}/"
                for kind in ("event", "mention", "document", "actor", "place", "entity")
            }
            graph.dump(
                output,
                RDF_FORMATS[form],
                from_graph=ox.DefaultGraph(),
                prefixes=PREFIXES | own if form == "turtle" else None,
            )


def _columns(ontologies: list[Ontology]) -> dict[str, list[str]]:
    """Each property's columns. The event's own dates stand for a dyadic event's time."""
    taken = {*_CLASS_COLUMNS, *_EVENT_COLUMNS, *_SOURCE_COLUMNS}
    properties: dict[str, Property] = {
        p.iri: p for o in ontologies for p in o.properties.values() if p.iri != KG + "time"
    }
    columns = {}
    for iri, prop in properties.items():
        name = prop.label.lower().replace(" ", "_")
        while name in taken:
            name += "_"
        extras = {Range.ACTOR: ("_country", "_role"), Range.COUNT: ("_bound",)}.get(prop.range, ())
        columns[iri] = [name, *(name + extra for extra in extras)]
        taken.update(columns[iri])
    return columns


def _event_table(graph: ox.Store, ontologies: list[Ontology]) -> Table:
    columns = _columns(ontologies)
    classes = {c.iri: c for ontology in ontologies for c in ontology.classes.values()}
    header = [
        *_CLASS_COLUMNS,
        *_EVENT_COLUMNS,
        *(name for names in columns.values() for name in names),
        *_SOURCE_COLUMNS,
    ]

    def rows() -> Iterator[list[Cell]]:
        for found in select(graph, "export/events"):
            event = found["event"]
            facts = next(select(graph, "export/event", event=event))
            row = {
                name: cell(facts[name])
                for name in ("event", "ontology", *_EVENT_COLUMNS, *_SOURCE_COLUMNS)
            }
            event_class = classes[facts["class"].value]
            row |= {"class": event_class.id, "class_label": event_class.label}
            values = defaultdict(list)
            for value in select(graph, "export/values", event=event):
                names = columns.get(value["property"].value, [])
                extras = ("code", "role") if len(names) == 3 else ("bound",)
                for name, variable in zip(names, ("shown", *extras), strict=False):
                    values[name].append(cell(value[variable]))
            yield [row[name] if name in row else _joined(values[name]) for name in header]

    return Table(header, rows())


def _joined(cells: list[Cell]) -> Cell:
    """An actor with no country keeps its place, so that the columns line up."""
    if len(cells) == 1 or all(value is None for value in cells):
        return cells[0] if cells else None
    return _SEPARATOR.join("" if value is None else str(value) for value in cells)

"""The whole graph as RDF, or its events as one flat table. Both stream."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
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
_SOURCE_COLUMNS = (
    "document",
    "published",
    "title",
    "outlet",
    "url",
    "trigger",
    "quote",
    "documents",
    "sources",
    "item",
)
_VALUE = {"": "shown"}
_SHOWN = {
    Range.ACTOR: _VALUE | {"_country": "code", "_role": "role"},
    Range.COUNT: _VALUE | {"_bound": "bound"},
}
_SEPARATOR = "; "
_EVENTS_AT_ONCE = 500
_Cells = dict[str, list[Cell]]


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


def _columns(ontologies: list[Ontology]) -> dict[str, dict[str, str]]:
    """Each property's columns and what they show. A dyadic event's time is its period."""
    taken = {*_CLASS_COLUMNS, *_EVENT_COLUMNS, *_SOURCE_COLUMNS}
    properties: dict[str, Property] = {
        p.iri: p for o in ontologies for p in o.properties.values() if p.iri != KG + "time"
    }
    columns = {}
    for iri, prop in properties.items():
        name = prop.label.lower().replace(" ", "_")
        while name in taken:
            name += "_"
        columns[iri] = {
            name + ending: shown for ending, shown in _SHOWN.get(prop.range, _VALUE).items()
        }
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
        events = (found["event"] for found in select(graph, "export/events"))
        while batch := list(islice(events, _EVENTS_AT_ONCE)):
            values: dict[ox.NamedNode, _Cells] = {event: defaultdict(list) for event in batch}
            for value in select(graph, "export/values", batch):
                for name, variable in columns.get(value["property"].value, {}).items():
                    values[value["event"]][name].append(cell(value[variable]))
            # A document with several ids gives several rows, of which the last is kept.
            described = {facts["event"]: facts for facts in select(graph, "export/facts", batch)}
            for event, facts in described.items():
                event_class = classes[facts["class"].value]
                row = {name: cell(facts[name]) for name in (*_EVENT_COLUMNS, *_SOURCE_COLUMNS)}
                row |= {name: _joined(cells) for name, cells in values[event].items()}
                row |= {"event": event.value, "ontology": cell(facts["ontology"])}
                row |= {"class": event_class.id, "class_label": event_class.label}
                yield [row.get(name) for name in header]

    return Table(header, rows())


def _joined(cells: list[Cell]) -> Cell:
    """An actor with no country keeps its place, so that the columns line up."""
    if len(cells) == 1 or all(value is None for value in cells):
        return cells[0]
    return _SEPARATOR.join("" if value is None else str(value) for value in cells)

"""Turtle to an Ontology, by the SPARQL in queries/ontology."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import cast

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.namespaces import KG, PREFIXES, WD, XSD, shorten
from kgpop.ontology.known import is_identifier
from kgpop.ontology.model import EventClass, Ontology, Property, Range
from kgpop.resources import query_text

_Facts = dict[str, list[str]]

_DBO, _SCHEMA = PREFIXES["dbo"], PREFIXES["schema"]
RANGE_IRIS = {
    Range.DATE: [XSD + name for name in ("date", "dateTime", "gYear", "gYearMonth")],
    Range.COUNT: [
        XSD + name
        for name in (
            "integer",
            "int",
            "long",
            "short",
            "nonNegativeInteger",
            "positiveInteger",
            "unsignedInt",
            "unsignedLong",
            "unsignedShort",
        )
    ],
    Range.NUMBER: [XSD + name for name in ("decimal", "double", "float")],
    Range.ACTOR: [KG + "Actor"],
    Range.COUNTRY: [KG + "Country", WD + "Q6256", _DBO + "Country", _SCHEMA + "Country"],
    Range.PLACE: [KG + "Place", _DBO + "Place", _DBO + "PopulatedPlace", _SCHEMA + "Place"],
    Range.ENTITY: [KG + "Entity"],
    Range.TEXT: [XSD + "string", PREFIXES["rdf"] + "langString", PREFIXES["rdfs"] + "Literal"],
}
_RANGES = {iri: kind for kind, iris in RANGE_IRIS.items() for iri in iris}


def from_turtle(name: str, turtle: str) -> Ontology:
    """An event class is a sem:EventType, or takes a property: its own or an inherited one."""
    graph = ox.Store()
    try:
        parser = ox.parse(turtle, ox.RdfFormat.TURTLE)
        graph.extend(parser)
    except SyntaxError as error:
        raise KgpopError(f"ontology {name} is not valid Turtle: {error}") from error
    # Where two prefixes name one namespace, ours comes first and so wins.
    prefixes = PREFIXES | {p: iri for p, iri in parser.prefixes.items() if p not in PREFIXES}

    properties = read_properties(graph, prefixes)
    takes: dict[str, list[str]] = defaultdict(list)
    for class_iri, property_iri in read_class_properties(graph):
        takes[class_iri] += [properties[property_iri].id] if property_iri else []
    if not takes:
        raise KgpopError(
            f"ontology {name} has no class with a property. "
            "Give each property an rdfs:domain or a schema:domainIncludes."
        )
    described = _facts(graph, "classes")
    ids = {iri: _id(iri, described[iri], prefixes) for iri in sorted(takes)}
    classes = [_class(iri, described[iri], ids, takes[iri]) for iri in ids]
    return Ontology(
        name,
        {event_class.id: event_class for event_class in classes},
        {prop.id: prop for prop in properties.values()},
        turtle,
        prefixes,
    )


def read_properties(graph: ox.Store, prefixes: dict[str, str] = PREFIXES) -> dict[str, Property]:
    return {
        iri: _property(iri, facts, prefixes) for iri, facts in _facts(graph, "properties").items()
    }


def read_class_properties(graph: ox.Store) -> list[tuple[str, ...]]:
    """Pairs of IRIs. A sem:EventType also comes once with no property."""
    return sorted(_rows(graph, "class-properties"))


def read_origin(ontology: Ontology) -> dict[str, list[str]]:
    """The "type" and "subclass" properties of its graph, and the classes "barred" from it."""
    graph, facts = ox.Store(), defaultdict(list)
    graph.load(ontology.turtle, ox.RdfFormat.TURTLE)
    for fact, value in _rows(graph, "origin"):
        facts[fact].append(value)
    return facts


def _rows(graph: ox.Store, query: str) -> Iterator[tuple[str, ...]]:
    solutions = graph.query(query_text(f"ontology/{query}"), prefixes=PREFIXES)
    for row in cast(ox.QuerySolutions, solutions):
        yield tuple(getattr(term, "value", "") for term in row)


def _facts(graph: ox.Store, query: str) -> dict[str, _Facts]:
    facts: dict[str, _Facts] = defaultdict(lambda: defaultdict(list))
    for iri, fact, value in sorted(set(_rows(graph, query))):
        facts[iri][fact].append(value)
    return facts


def _first(facts: _Facts, fact: str) -> str | None:
    return next(iter(facts[fact]), None)


def _id(iri: str, facts: _Facts, prefixes: dict[str, str]) -> str:
    return _first(facts, "name") or shorten(iri, prefixes).removeprefix("kg:").removeprefix(":")


def _property(iri: str, facts: _Facts, prefixes: dict[str, str]) -> Property:
    property_id = _id(iri, facts, prefixes)
    return Property(
        property_id,
        iri,
        _first(facts, "label") or property_id,
        next((_RANGES[iri] for iri in facts["range"] if iri in _RANGES), Range.ENTITY),
        _first(facts, "definition"),
        _first(facts, "marks"),
        _first(facts, "identifier") == "true" or is_identifier(iri),
    )


def _class(iri: str, facts: _Facts, ids: dict[str, str], properties: list[str]) -> EventClass:
    return EventClass(
        ids[iri],
        iri,
        _first(facts, "label") or ids[iri],
        tuple(sorted(properties)),
        _first(facts, "definition"),
        tuple(facts["keyword"]),
        tuple(ids[parent] for parent in facts["parent"] if parent in ids),
        _first(facts, "category"),
        _first(facts, "symmetric") == "true",
        tuple(facts["example"]),
        tuple(facts["exclusion"]),
        tuple(map(shorten, facts["kind of"])),
    )


def readable_turtle(triples: Iterable[ox.Triple], prefixes: Mapping[str, str]) -> str:
    """Sorted, with lists and blank nodes written in place, which Oxigraph's writer does not do."""
    import rdflib

    graph = rdflib.Graph(bind_namespaces="none")
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace, override=False)
    listed = list(triples)
    # Blank nodes are sorted by name, so the same triples must give the same names.
    blank = dict.fromkeys(
        part.value for t in listed for part in t if isinstance(part, ox.BlankNode)
    )
    names = {label: rdflib.BNode(f"b{n:06}") for n, label in enumerate(blank)}
    data = "".join(f"{triple} .\n" for triple in listed)
    return graph.parse(data=data, format="nt", bnode_context=names).serialize()

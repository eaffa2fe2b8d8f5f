"""The shapes in force: the fixed ones, those generated from the ontologies, and the user's own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.files import StrPath, read_text
from kgpop.graph.terms import KG, RDF, node, text
from kgpop.namespaces import PREFIXES, shorten
from kgpop.ontology import Ontology, Range
from kgpop.ontology.turtle import read_class_properties, read_properties, readable_turtle
from kgpop.resources import SHAPES

_DATE = "urn:kgpop:shape:Date"
_LIST = (node(RDF.first), node(RDF.rest))
_NODE = ("sh:nodeKind sh:IRI", "a node")
_RANGES = {
    Range.DATE: (f"sh:node <{_DATE}>", "a real date"),
    Range.COUNT: ("sh:datatype xsd:integer ; sh:minInclusive 0", "a whole number, zero or more"),
    Range.NUMBER: ("sh:or ( [ sh:datatype xsd:decimal ] [ sh:datatype xsd:integer ] )", "a number"),
    Range.ACTOR: (f"sh:class {KG.Actor}", "an actor"),
    Range.COUNTRY: _NODE,
    Range.PLACE: _NODE,
    Range.ENTITY: _NODE,
    Range.TEXT: ("sh:nodeKind sh:Literal", "text"),
}
_SH = PREFIXES["sh"]


def schema_of(ontologies: Iterable[Ontology]) -> ox.Store:
    schema = ox.Store()
    for ontology in ontologies:
        schema.load(ontology.turtle, ox.RdfFormat.TURTLE)
    return schema


def _shape_at(graph: ox.Store, start: Any) -> list[ox.Quad]:
    """A shape with its lists and inner shapes, but not the classes and properties that it names."""
    nodes, quads = [start], []
    for subject in nodes:
        for quad in graph.quads_for_pattern(subject, None, None):
            if quad.predicate.value.startswith(_SH) or quad.predicate in _LIST:
                quads.append(quad)
                if not isinstance(quad.object, ox.Literal) and quad.object not in nodes:
                    nodes.append(quad.object)
    return quads


def all_shapes(schema: ox.Store, own: Sequence[StrPath] = ()) -> str:
    """One N-Triples document. `schema` is any graph that holds the ontologies' triples."""
    quads = [
        *read_shapes(SHAPES / "graph.ttl"),
        *_parsed(_membership_shapes(schema)),
        *_value_shapes(schema),
        *(quad for path in own for quad in read_shapes(Path(path))),
    ]
    return "".join(f"{quad.triple} .\n" for quad in quads)


def standalone_shapes(ontology: Ontology) -> str:
    """Turtle for any SHACL engine, and for graphs that kgpop did not make."""
    fixed = ox.Store()
    fixed.extend(read_shapes(SHAPES / "graph.ttl"))
    classes = (
        f"{_shape_of(c.iri)} a sh:NodeShape ; sh:targetClass <{c.iri}>"
        + "".join(f" ; sh:property {_shape_of(ontology.properties[p].iri)}" for p in c.properties)
        + " ."
        for c in ontology.classes.values()
    )
    quads = [
        *_parsed(classes),
        *_value_shapes(schema_of([ontology])),
        *_shape_at(fixed, ox.NamedNode(_DATE)),
    ]
    return readable_turtle((quad.triple for quad in quads), ontology.prefixes)


def _shape_of(iri: str) -> str:
    return f"<urn:kgpop:shape:of:{quote(shorten(iri), safe=':/')}>"


def _parsed(statements: Iterable[str]) -> list[ox.Quad]:
    prefixes = [f"@prefix {prefix}: <{PREFIXES[prefix]}> ." for prefix in ("sh", "xsd")]
    turtle = "\n".join([*prefixes, *statements])
    return list(ox.parse(turtle, ox.RdfFormat.TURTLE, rename_blank_nodes=True))


def _membership_shapes(schema: ox.Store) -> Iterator[str]:
    takers = defaultdict(list)
    for class_iri, property_iri in read_class_properties(schema):
        takers[property_iri].append(f"<{class_iri}>")
    classes = " ".join(sorted({term for terms in takers.values() for term in terms}))
    yield f"""[] a sh:PropertyShape ; sh:targetSubjectsOf {KG.class_} ; sh:path {KG.class_} ;
        sh:in ( {classes} ) ; sh:message "the class is in no ontology" ."""
    for iri, prop in read_properties(schema).items():
        yield f"""[] a sh:PropertyShape ; sh:targetSubjectsOf <{iri}> ; sh:path {KG.class_} ;
            sh:in ( {" ".join(takers[iri])} ) ;
            sh:message {text(f"the class does not take the property {prop.label}")} ."""


def _value_shapes(schema: ox.Store) -> list[ox.Quad]:
    """Each property's range, and the shapes that its ontology gives it with kg:constraint."""
    quads = _parsed(
        f"""{_shape_of(iri)} a sh:PropertyShape ; sh:targetSubjectsOf <{iri}> ; sh:path <{iri}> ;
            {_RANGES[prop.range][0]} ;
            sh:message {text(f"{prop.label} must be {_RANGES[prop.range][1]}")} ."""
        for iri, prop in read_properties(schema).items()
    )
    for link in schema.quads_for_pattern(None, node(KG.constraint), None):
        if not isinstance(link.object, ox.Literal):
            quads.append(ox.Quad(link.object, ox.NamedNode(_SH + "targetSubjectsOf"), link.subject))
            quads += _shape_at(schema, link.object)
    return quads


def read_shapes(path: Path) -> list[ox.Quad]:
    try:
        base = path.resolve().as_uri()
        quads = list(
            ox.parse(read_text(path), ox.RdfFormat.TURTLE, base_iri=base, rename_blank_nodes=True)
        )
    except SyntaxError as error:
        raise KgpopError(f"{path} is not valid Turtle: {error}") from error
    shapes = {quad.subject for quad in quads if quad.predicate.value.startswith(_SH)}
    implicit = any(
        q.subject in shapes and getattr(q.object, "value", "").endswith("#Class") for q in quads
    )
    if not implicit and not any(quad.predicate.value.startswith(_SH + "target") for quad in quads):
        raise KgpopError(
            f"{path} has no shape with a target, so it would check nothing. Add an sh:targetClass."
        )
    return quads

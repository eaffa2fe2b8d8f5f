"""The shapes in force: the fixed ones, those generated from the ontologies, and the user's own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.files import StrPath, read_text
from kgpop.graph.terms import KG, text
from kgpop.namespaces import PREFIXES
from kgpop.ontology import Ontology, Range
from kgpop.ontology.turtle import read_class_properties, read_properties
from kgpop.resources import SHAPES

_NODE = ("sh:nodeKind sh:IRI", "a node")
_RANGES = {
    Range.DATE: ("sh:node <urn:kgpop:shape:Date>", "a real date"),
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


def all_shapes(schema: ox.Store, own: Sequence[StrPath] = ()) -> str:
    """One N-Triples document. `schema` is any graph that holds the ontologies' triples."""
    prefixes = "".join(f"@prefix {prefix}: <{PREFIXES[prefix]}> .\n" for prefix in ("sh", "xsd"))
    ours = (read_text(SHAPES / "graph.ttl"), prefixes + "".join(_generated(schema)))
    quads = [
        quad
        for turtle in ours
        for quad in ox.parse(turtle, ox.RdfFormat.TURTLE, rename_blank_nodes=True)
    ]
    quads += [quad for path in own for quad in read_shapes(Path(path))]
    return "".join(f"{quad.triple} .\n" for quad in quads)


def _generated(schema: ox.Store) -> Iterator[str]:
    takers = defaultdict(list)
    for class_iri, property_iri in read_class_properties(schema):
        takers[property_iri].append(class_iri)
    classes = " ".join(
        f"<{iri}>" for iri in sorted({iri for iris in takers.values() for iri in iris})
    )
    yield f"""[] a sh:PropertyShape ; sh:targetSubjectsOf {KG.class_} ; sh:path {KG.class_} ;
        sh:in ( {classes} ) ; sh:message "the class is in no ontology" .\n"""
    for iri, prop in read_properties(schema).items():
        constraint, wording = _RANGES[prop.range]
        yield f"""[] a sh:NodeShape ; sh:targetSubjectsOf <{iri}> ; sh:property
            [ sh:path <{iri}> ; {constraint} ;
              sh:message {text(f"{prop.label} must be {wording}")} ] ,
            [ sh:path {KG.class_} ; sh:in ( {" ".join(f"<{taker}>" for taker in takers[iri])} ) ;
              sh:message {text(f"the class does not take the property {prop.label}")} ] .\n"""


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

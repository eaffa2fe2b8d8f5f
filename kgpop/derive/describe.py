"""The chosen classes and properties as Turtle."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import pyoxigraph as ox

from kgpop.derive import rules
from kgpop.derive.constraints import VALUE_TYPE, fetch_constraints, shapes_of
from kgpop.derive.facts import Facts, local_name
from kgpop.derive.hierarchy import Links, reached, walk_up
from kgpop.derive.ranges import marks_of, range_of, shipped_property
from kgpop.graph.terms import text
from kgpop.namespaces import KG, PREFIXES
from kgpop.ontology import Range
from kgpop.ontology.turtle import RANGE_IRIS, readable_turtle
from kgpop.sources.presets import Preset
from kgpop.sources.source import Source, iris

_VOID = {"void": "http://rdfs.org/ns/void#"}
_IN_SEM = {
    Range.PLACE: "sem:hasPlace",
    Range.COUNTRY: "sem:hasPlace",
    Range.ACTOR: "sem:hasActor",
    "time": "sem:hasTimeStamp",
    "start": "sem:hasBeginTimeStamp",
    "end": "sem:hasEndTimeStamp",
}


@dataclass
class Chosen:
    instances: dict[str, int] = field(default_factory=dict)
    uses: dict[str, dict[str, int]] = field(default_factory=dict)
    """By class, then by property."""
    datatypes: dict[str, str] = field(default_factory=dict)
    """That of most of each property's values; a node's is empty."""
    examples: dict[str, list[str]] = field(default_factory=dict)
    barred: set[str] = field(default_factory=set)
    """Classes whose instances are no events of the classes above them."""


def describe(chosen: Chosen, parents: Links, facts: Facts, source: Source, preset: Preset) -> str:
    properties = sorted({iri for uses in chosen.uses.values() for iri in uses})
    header = [
        "a owl:Ontology",
        f"dct:source {text(source.name)}",
        f"kg:typeProperty <{preset.type_property}>",
        f"kg:subclassProperty <{preset.subclass_property}>",
        *(f"kg:leavesOut {term}" for term in iris(chosen.barred)),
    ]
    statements = [
        ("[]", header),
        *((f"<{term}>", _class(term, chosen, parents, facts)) for term in sorted(chosen.instances)),
        *_properties(properties, chosen, facts, source, preset),
    ]
    turtle = "".join(f"@prefix {p}: <{iri}> .\n" for p, iri in (PREFIXES | _VOID).items())
    turtle += "".join(f"{subject} {' ; '.join(said)} .\n" for subject, said in statements)
    triples = (quad.triple for quad in ox.parse(turtle, ox.RdfFormat.TURTLE))
    return readable_turtle(triples, _prefixes([*chosen.instances, *properties], source.prefixes))


def _words(term: str, label: str, facts: Facts) -> Iterator[str]:
    yield f"rdfs:label {text(label, 'en')}"
    yield from (f"skos:definition {text(d, 'en')}" for d in facts.get(term, "definition")[:1])
    # A codebook's own name for it, which labelled files use.
    yield from (f"kg:name {text(name)}" for name in facts.get(term, "name")[:1])


def _class(term: str, chosen: Chosen, parents: Links, facts: Facts) -> Iterator[str]:
    yield "a owl:Class, sem:EventType"
    yield from _words(term, facts.label(term), facts)
    yield from (f"skos:altLabel {text(keyword, 'en')}" for keyword in facts.get(term, "keyword"))
    above = reached(parents[term], parents) & chosen.instances.keys()
    nearest = above - reached((p for kept in above for p in parents[kept]), parents)
    yield f"rdfs:subClassOf {', '.join(f'<{parent}>' for parent in nearest) or 'sem:Event'}"
    yield "kg:inherits false"  # an award ceremony is a recurring event, but has no best sprinter
    yield f"void:entities {chosen.instances[term]}"
    for iri, count in sorted(chosen.uses[term].items()):
        yield f"void:propertyPartition [ void:property <{iri}> ; void:triples {count} ]"


def _properties(
    properties: list[str], chosen: Chosen, facts: Facts, source: Source, preset: Preset
) -> Iterator[tuple[str, list[str]]]:
    constraints = fetch_constraints(source, properties)
    ranges = {iri: {*facts.get(iri, "range")} for iri in properties}
    above: defaultdict[str, set[str]] = defaultdict(set)
    walk_up(source, preset, set().union(*ranges.values()), above)
    for iri in properties:
        label, own = rules.property_label(iri, facts), constraints.get(iri, [])
        typed = {c for rule in own if rule.kind == VALUE_TYPE for c in rule.qualifiers["P2308"]}
        kind = range_of(
            label.lower(),
            chosen.datatypes[iri],
            chosen.examples[iri],
            rules.wikibase_type(iri, facts),
            reached(ranges[iri], above) | (typed if len(typed) == 1 else set()),
            own,
        )
        marks = marks_of(label.lower()) if kind is Range.DATE else None
        if known := shipped_property(iri):  # so that two ontologies in one store agree
            kind, marks = known.range, known.marks
        literal = not RANGE_IRIS[kind][0].startswith(KG)
        said = [
            f"a owl:{'Datatype' if literal else 'Object'}Property",
            *_words(rules.described_as(iri), label, facts),
            f"rdfs:range <{RANGE_IRIS[kind][0]}>",
            *(f"kg:valueClass {term}" for term in iris(() if literal else ranges[iri] | typed)),
            *([f"kg:marks {text(marks)}"] if marks else []),
            *([f"rdfs:subPropertyOf {sem}"] if (sem := _IN_SEM.get(marks or kind)) else []),
            *(f"schema:domainIncludes <{c}>" for c, uses in chosen.uses.items() if iri in uses),
            *(f"kg:constraint {shape}" for shape in shapes_of(iri, label, own)),
        ]
        yield f"<{iri}>", said


def _prefixes(terms: Iterable[str], declared: Mapping[str, str]) -> dict[str, str]:
    """kgpop's own, the source's, and one named after each other namespace."""
    prefixes = PREFIXES | _VOID
    for namespace in sorted(
        {re.sub(r"[^/#:]*$", "", term) for term in terms} - {*prefixes.values()}
    ):
        names = [name for name, iri in declared.items() if iri == namespace and name]
        word = re.sub("^[^a-z]+|[^a-z0-9]", "", local_name(namespace).lower().partition(".")[0])
        names += ["sdo"] if namespace == "https://schema.org/" else []
        names += [word or "ns", *(f"{word or 'ns'}{n}" for n in range(2, len(prefixes) + 3))]
        prefixes[next(name for name in names if name not in prefixes)] = namespace
    return prefixes

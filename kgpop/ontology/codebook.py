"""A short YAML codebook to Turtle, so that every ontology is read the same way."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import pyoxigraph as ox
import yaml

from kgpop.errors import KgpopError
from kgpop.events import AGENT, PATIENT
from kgpop.namespaces import CODEBOOK, KG, PREFIXES, expand
from kgpop.ontology.known import wikidata_property
from kgpop.ontology.model import EventClass, Ontology, Property, Range
from kgpop.ontology.turtle import RANGE_IRIS

_LISTS = ("keywords", "examples", "exclusions", "parent", "properties")
_CLASS_KEYS = ("name", "definition", *_LISTS, "symmetric")
_PROPERTY_KEYS = ("name", "definition", "range")
DYADIC_RANGES = {AGENT: Range.ACTOR, PATIENT: Range.ACTOR, "place": Range.PLACE, "time": Range.DATE}
_USUAL_RANGES = DYADIC_RANGES | {
    "date": Range.DATE,
    "start": Range.DATE,
    "end": Range.DATE,
    "location": Range.PLACE,
    "country": Range.COUNTRY,
}

_Known = dict[str, EventClass | Property]
_Statement = tuple[ox.NamedNode, str, ox.NamedNode | ox.Literal]


@dataclass(frozen=True, slots=True)
class PropertyEntry:
    name: str
    range: Range | None = None
    definition: str | None = None


@dataclass(frozen=True, slots=True)
class ClassEntry:
    name: str
    properties: tuple[PropertyEntry, ...]
    definition: str | None = None
    keywords: tuple[str, ...] = ()
    symmetric: bool = False
    examples: tuple[str, ...] = ()
    exclusions: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()


def parse_yaml(text: str) -> Any:
    try:
        # The base loader keeps "NO" and "010" as the names that they are.
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise KgpopError(f"not valid YAML: {error}") from error


def parse_codebook(text: str) -> list[ClassEntry]:
    entries = parse_yaml(text)
    if not isinstance(entries, list) or not entries:
        raise KgpopError('a codebook is a list of classes, each starting with "- name:"')
    classes = [_class_entry(entry, f"class {n}") for n, entry in enumerate(entries, 1)]
    names = [entry.name for entry in classes]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise KgpopError(f"more than one class is named {', '.join(repeated)}")
    return classes


def to_turtle(name: str, classes: list[ClassEntry], built_in: Sequence[Ontology]) -> str:
    """A CURIE from a built-in ontology keeps all that is said of it there, but for its links."""
    known: _Known = {term.iri: term for o in built_in for term in o.classes.values()}
    known |= {term.iri: term for o in built_in for term in o.properties.values()}
    triples = [
        ox.Triple(subject, _curie(predicate), value)
        for subject, predicate, value in _statements(name, classes, known)
    ]
    used = {triple.subject for triple in triples}
    links = (_curie("rdfs:subClassOf"), _curie("schema:domainIncludes"))
    quads = (quad for o in built_in for quad in ox.parse(o.turtle, ox.RdfFormat.TURTLE))
    triples += [q.triple for q in quads if q.subject in used and q.predicate not in links]
    turtle = ox.serialize(dict.fromkeys(triples), format=ox.RdfFormat.TURTLE, prefixes=PREFIXES)
    return (turtle or b"").decode()


def _fields(entry: Any, keys: tuple[str, ...], where: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise KgpopError(f'{where} needs "name:" and its other fields, one a line')
    fields = {key.lower(): value for key, value in entry.items() if value != ""}
    if unknown := sorted(set(fields) - set(keys)):
        raise KgpopError(f"{where} has the unknown field {unknown[0]!r}; known: {', '.join(keys)}")
    if "name" not in fields:
        raise KgpopError(f'{where} has no "name"')
    for key in fields.keys() - set(_LISTS):
        if not isinstance(fields[key], str):
            raise KgpopError(f'{where}: "{key}" must be text')
        fields[key] = fields[key].strip()
    return fields


def _items(fields: dict[str, Any], key: str, where: str) -> list[Any]:
    items = fields.get(key, [])
    if isinstance(items, str) and key in ("examples", "exclusions"):  # sentences have commas
        return [items]
    if isinstance(items, str):
        return [item for item in re.split(r"\s*[,;]\s*", items.strip()) if item]
    if not isinstance(items, list):
        raise KgpopError(f'{where}: "{key}" must be a list')
    return items


def _texts(fields: dict[str, Any], key: str, where: str) -> tuple[str, ...]:
    items = _items(fields, key, where)
    if not all(isinstance(item, str) for item in items):
        raise KgpopError(f'{where}: "{key}" must be a list of texts; quote any that has a colon')
    return tuple(item.strip() for item in items if item.strip())


def _parent(entry: ClassEntry, name: str, known: _Known) -> EventClass:
    for term in known.values():
        if isinstance(term, EventClass) and term.id.lower() == name.lower():
            return term
    raise KgpopError(
        f"class {entry.name} has the parent {name!r}, which is no built-in class. Give one "
        "such as cameo:16 or wd:Q7944; `kgpop ontology show` lists them."
    )


def _class_entry(entry: Any, where: str) -> ClassEntry:
    fields = _fields(entry, _CLASS_KEYS, where)
    where = f"class {fields['name']}"
    if "definition" not in fields:
        raise KgpopError(f'{where} has no "definition"')
    symmetric = fields.get("symmetric", "false").lower()
    if symmetric not in ("true", "yes", "false", "no"):
        raise KgpopError(f'{where}: "symmetric" must be true or false')
    properties = _items(fields, "properties", where)
    return ClassEntry(
        fields["name"],
        tuple(_property_entry(entry, f"a property of {where}") for entry in properties),
        fields["definition"],
        _texts(fields, "keywords", where),
        symmetric in ("true", "yes"),
        _texts(fields, "examples", where),
        _texts(fields, "exclusions", where),
        _texts(fields, "parent", where),
    )


def _property_entry(entry: Any, where: str) -> PropertyEntry:
    fields = _fields({"name": entry} if isinstance(entry, str) else entry, _PROPERTY_KEYS, where)
    kind = fields.get("range", "").lower()
    if kind and kind not in set(Range):
        raise KgpopError(f"{where} has the range {kind!r}; known: {', '.join(Range)}")
    name = fields["name"].lower() if fields["name"].lower() in _USUAL_RANGES else fields["name"]
    return PropertyEntry(name, Range(kind) if kind else None, fields.get("definition"))


def _curie(curie: str) -> ox.NamedNode:
    return ox.NamedNode(expand(curie) or curie)


def _term(codebook: str, name: str, separator: str) -> ox.NamedNode:
    known = expand(quote(name, safe=":"))
    return ox.NamedNode(known or f"{CODEBOOK}{quote(codebook)}{separator}{quote(name, safe='')}")


def _statements(codebook: str, classes: list[ClassEntry], known: _Known) -> Iterator[_Statement]:
    ranges = _ranges(classes)
    for entry in classes:
        node = _term(codebook, entry.name, ":")
        same = known.get(node.value)
        yield node, "rdf:type", _curie("owl:Class")
        yield from () if same else _described(node, entry)
        for keyword in entry.keywords:
            yield node, "skos:altLabel", ox.Literal(keyword)
        for example in entry.examples:
            yield node, "skos:example", ox.Literal(example)
        for exclusion in entry.exclusions:
            yield node, "kg:excludes", ox.Literal(exclusion)
        parents = [_parent(entry, name, known) for name in entry.parents]
        for parent in parents:
            yield node, "kg:kindOf", ox.NamedNode(parent.iri)
            yield node, "rdfs:subClassOf", ox.NamedNode(parent.iri)
            same = same or parent
        if entry.symmetric or (parents and all(parent.symmetric for parent in parents)):
            yield node, "kg:symmetric", ox.Literal(True)
        usual_names = same.properties if isinstance(same, EventClass) else (AGENT, PATIENT)
        for prop in entry.properties or map(PropertyEntry, usual_names):
            usual = _USUAL_RANGES.get(prop.name, Range.ENTITY)
            kind = ranges.get(prop.name, usual)
            term = _term(codebook, prop.name, ":property:")
            shared = known.get(KG + prop.name)  # agent, patient, place, time and magnitude
            if isinstance(shared, Property) and (same or shared.range is kind):
                term = ox.NamedNode(shared.iri)
            yield term, "schema:domainIncludes", node
            if term.value not in known:
                yield from _described(term, prop)
                yield term, "rdfs:range", ox.NamedNode(RANGE_IRIS[kind][0])
                if usual is kind is Range.DATE:
                    yield term, "kg:marks", ox.Literal(prop.name.replace("date", "time"))


def _described(node: ox.NamedNode, entry: ClassEntry | PropertyEntry) -> Iterator[_Statement]:
    yield node, "kg:name", ox.Literal(entry.name)
    known = wikidata_property(node.value)
    yield node, "rdfs:label", ox.Literal((known and known.label) or entry.name, language="en")
    if entry.definition:
        yield node, "skos:definition", ox.Literal(entry.definition, language="en")


def _ranges(classes: list[ClassEntry]) -> dict[str, Range]:
    ranges: dict[str, Range] = {}
    for prop in (prop for entry in classes for prop in entry.properties):
        if prop.range and ranges.setdefault(prop.name, prop.range) is not prop.range:
            raise KgpopError(f"property {prop.name} is both {ranges[prop.name]} and {prop.range}")
    return ranges

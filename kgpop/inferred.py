"""The ontologies of labelled data that comes without any."""

from collections import defaultdict
from collections.abc import Sequence

from kgpop.events import AGENT, PATIENT, Labelled, Value
from kgpop.ontology import Ontology, Range, built_in_names, from_turtle, load_ontology
from kgpop.ontology.codebook import DYADIC_RANGES, ClassEntry, PropertyEntry, to_turtle
from kgpop.resolve.dates import resolve_date
from kgpop.resolve.numbers import parse_number

_UNNAMED = "custom"
_MOSTLY = 0.7


def ontologies_of(data: Sequence[Labelled]) -> list[Ontology]:
    """The built-in ontologies that the data names or fits, and ones made from its other labels."""
    built_in = {name: load_ontology(name) for name in built_in_names()}
    texts: dict[str, list[Labelled]] = defaultdict(list)
    for text in data:
        for name in text.ontologies or [_UNNAMED]:
            texts[name].append(text)
    found = {name: built_in[name] for name in texts if name in built_in}
    for name in sorted(texts.keys() - built_in.keys()):
        mentions = [
            mention
            for text in texts[name]
            for mention in text.mentions
            if not any(
                mention.event_class in built_in[o].classes for o in text.ontologies if o in built_in
            )
        ]
        asked = {(m.event_class, v.property) for m in mentions for v in m.values}
        fitting = [
            ontology
            for ontology in built_in.values()
            if all(m.event_class in ontology.classes for m in mentions)
            and all(prop in ontology.classes[class_id].properties for class_id, prop in asked)
        ]
        if mentions and fitting and name == _UNNAMED:
            found[fitting[0].name] = fitting[0]
        elif mentions:
            values: dict[str, list[Value]] = {mention.event_class: [] for mention in mentions}
            for mention in mentions:
                values[mention.event_class] += mention.values
            found[name] = _inferred(name, values)
    return [found[name] for name in sorted(found)]


def _inferred(name: str, values: dict[str, list[Value]]) -> Ontology:
    by_property = defaultdict(list)
    for value in (value for group in values.values() for value in group):
        by_property[value.property].append(value)
    entries = {prop: PropertyEntry(prop, _range(prop, seen)) for prop, seen in by_property.items()}
    classes = []
    for class_id, seen in sorted(values.items()):
        properties = {value.property for value in seen}
        if not properties or properties & {AGENT, PATIENT}:
            properties |= {AGENT, PATIENT}
        classes.append(
            ClassEntry(
                class_id, tuple(entries.get(p, PropertyEntry(p)) for p in sorted(properties))
            )
        )
    return from_turtle(name, to_turtle(name, classes))


def _range(property_id: str, values: list[Value]) -> Range:
    known = load_ontology("wikidata").properties.get(property_id)
    if kind := DYADIC_RANGES.get(property_id) or (known and known.range):
        return kind
    texts = [value.span.text for value in values]
    if sum(resolve_date(text, "2000-01-01") is not None for text in texts) >= _MOSTLY * len(texts):
        return Range.DATE
    numbers = [number for text in texts if (number := parse_number(text)) is not None]
    if len(numbers) >= _MOSTLY * len(texts):
        return Range.COUNT if all(isinstance(n, int) for n in numbers) else Range.NUMBER
    return Range.ENTITY

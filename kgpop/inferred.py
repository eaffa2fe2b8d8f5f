"""The ontologies of labelled data that comes without any."""

from collections import defaultdict
from collections.abc import Sequence

from kgpop.events import AGENT, PATIENT, Labelled, Mention
from kgpop.namespaces import expand
from kgpop.ontology import BUILT_IN, Ontology, Range, from_turtle, load_ontologies, shipped_names
from kgpop.ontology.codebook import DYADIC_RANGES, ClassEntry, PropertyEntry, to_turtle
from kgpop.ontology.known import is_identifier
from kgpop.resolve.dates import resolve_date
from kgpop.resolve.numbers import parse_number

UNNAMED = "custom"
_MOSTLY = 0.7


def ontologies_of(data: Sequence[Labelled], given: Sequence[Ontology] = ()) -> list[Ontology]:
    """Those that the data names or fits, of `given` and the shipped ones, and more for the rest."""
    known = {o.name: o for o in (*load_ontologies(BUILT_IN), *given)}
    shipped = load_ontologies(shipped_names())
    found = {name: o for name, o in known.items() if any(name in t.ontologies for t in data)}
    others: dict[str, list[Mention]] = defaultdict(list)
    for text in data:
        named = [ontology for name, ontology in known.items() if name in text.ontologies]
        rest = [m for m in text.mentions if not any(m.event_class in o.classes for o in named)]
        for name in set(text.ontologies or [UNNAMED]) - found.keys():
            others[name] += rest
    for name, mentions in others.items():
        candidates = [o for o in shipped if name in (UNNAMED, o.name)]
        homes = [next((o for o in candidates if _fits(m, o)), None) for m in mentions]
        if all(homes):
            found |= {home.name: home for home in homes if home}
        else:
            found[name] = from_turtle(name, to_turtle(name, _entries(mentions), shipped))
    return [found[name] for name in sorted(found)]


def _fits(mention: Mention, ontology: Ontology) -> bool:
    """A misspelled CAMEO code is CAMEO's, so that it gets reported."""
    known = mention.event_class in ontology.classes
    return mention.event_class.startswith(f"{ontology.name}:") or (
        known and all(value.property in ontology.properties for value in mention.values)
    )


def _entries(mentions: list[Mention]) -> list[ClassEntry]:
    texts, takes = defaultdict(list), defaultdict[str, set[str]](set)
    for mention in mentions:
        takes[mention.event_class].update(value.property for value in mention.values)
        for value in mention.values:
            texts[value.property].append(value.span.text)
    for properties in takes.values():
        if not properties or properties & {AGENT, PATIENT}:
            properties |= {AGENT, PATIENT}
    ranges = {name: _range(name, texts[name]) for name in set().union(*takes.values())}
    return [
        ClassEntry(class_id, tuple(PropertyEntry(name, ranges[name]) for name in sorted(names)))
        for class_id, names in sorted(takes.items())
    ]


def _range(property_id: str, texts: list[str]) -> Range:
    if property_id in DYADIC_RANGES:
        return DYADIC_RANGES[property_id]
    if is_identifier(expand(property_id) or ""):
        return Range.TEXT
    if sum(resolve_date(text, "2000-01-01") is not None for text in texts) >= _MOSTLY * len(texts):
        return Range.DATE
    numbers = [number for text in texts if (number := parse_number(text)) is not None]
    if len(numbers) >= _MOSTLY * len(texts):
        return Range.COUNT if all(isinstance(n, int) for n in numbers) else Range.NUMBER
    return Range.ENTITY

"""An ontology: event classes, and the properties that each takes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from kgpop.events import AGENT, PATIENT
from kgpop.namespaces import expand
from kgpop.ontology.known import is_identifier


class Range(StrEnum):
    """What a property's values are, which decides how they are resolved and stored."""

    DATE = "date"
    COUNT = "count"
    NUMBER = "number"
    ACTOR = "actor"
    COUNTRY = "country"
    PLACE = "place"
    ENTITY = "entity"
    TEXT = "text"


@dataclass(frozen=True, slots=True)
class Property:
    id: str
    iri: str
    label: str
    range: Range
    definition: str | None = None
    marks: str | None = None
    """For a date: whether it gives the event's "start", its "end" or its "time"."""
    identifier: bool = False
    """A key into another database. Text does not state one, so a store never takes it."""


@dataclass(frozen=True, slots=True)
class EventClass:
    id: str
    iri: str
    label: str
    properties: tuple[str, ...]
    definition: str | None = None
    keywords: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    category: str | None = None
    symmetric: bool = False
    examples: tuple[str, ...] = ()
    exclusions: tuple[str, ...] = ()
    kind_of: tuple[str, ...] = ()
    """Built-in classes. The built-in model finds their events, and only the kind is asked."""

    @property
    def dyadic(self) -> bool:
        return AGENT in self.properties and PATIENT in self.properties


@dataclass(frozen=True, slots=True)
class Query:
    """A class-property query: what an extractor asks of a text."""

    event_class: EventClass
    property: Property

    def __str__(self) -> str:
        return f"{self.event_class.label}, {self.property.label}"


@dataclass(frozen=True, slots=True)
class Ontology:
    name: str
    classes: Mapping[str, EventClass]
    properties: Mapping[str, Property]
    turtle: str
    prefixes: dict[str, str]

    def queries(self) -> Iterator[Query]:
        for event_class in self.classes.values():
            for property_id in event_class.properties:
                yield Query(event_class, self.properties[property_id])

    def identifies(self, property_id: str) -> bool:
        known = self.properties.get(property_id)
        return known.identifier if known else is_identifier(expand(property_id) or property_id)

    def lineage(self, class_id: str) -> list[str]:
        """The class and all above it. Subclass cycles do no harm."""
        found = [class_id]
        for known in found:
            found.extend(p for p in self.classes[known].parents if p not in found)
        return found

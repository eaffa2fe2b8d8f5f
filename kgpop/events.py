"""The data that passes between stages, and its labelled JSON form."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from kgpop.errors import KgpopError

MODALITIES = ("actual", "past", "possible", "negated", "alleged", "ongoing")
HAPPENED = ("actual", "past")
AGENT, PATIENT = "agent", "patient"
DOCUMENT_FACTS = ("date", "title", "url", "outlet", "retrieved")
_VALUE_FACTS = ("modality", "value", "bound", "country", "role", "affiliation", "label", "kind")

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Document:
    """A text and what is known of it. Dates are ISO 8601, cut to their precision."""

    id: str
    text: str
    date: str | None = None
    title: str | None = None
    url: str | None = None
    outlet: str | None = None
    retrieved: str | None = None


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A record that could not be read: `id` says where it is, `error` why."""

    id: str
    error: str

    def __str__(self) -> str:
        return f"{self.id}: {self.error}"

    def to_json(self) -> Json:
        return {"id": self.id, "error": self.error}

    def to_line(self) -> bytes:
        return _line(self.to_json())


@dataclass(frozen=True, slots=True)
class Failed(Unreadable):
    """A sound document that got no usable answer from a service. Another run may read it."""


@dataclass(frozen=True, slots=True)
class Span:
    """Words of a document; offsets count code points."""

    text: str
    start: int
    end: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Span":
        return cls(text[start:end], start, end)

    def overlap(self, other: "Span") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))

    def to_json(self) -> Json:
        return {"text": self.text, "start": self.start, "end": self.end}


@dataclass(frozen=True, slots=True)
class Value:
    """One answer to a class-property query, and what it resolved to."""

    property: str
    span: Span
    modality: str | None = None
    value: str | int | float | None = None
    bound: str | None = None
    country: str | None = None
    role: str | None = None
    affiliation: str | None = None
    label: str | None = None
    """The name of the item that a linker chose as `value`."""
    kind: str | None = None
    """Whether that item is a person, an organisation or a place, where known."""

    def to_json(self) -> Json:
        return {"property": self.property, **self.span.to_json(), **_known(self, _VALUE_FACTS)}


@dataclass(frozen=True, slots=True)
class Mention:
    """What one sentence says of one event."""

    event_class: str
    span: Span
    values: tuple[Value, ...] = ()
    modality: str = "actual"
    confidence: float | None = None
    item: str | None = None
    """The event in another graph, as a dataset's labels give it."""

    def values_of(self, property_id: str) -> list[Value]:
        return [value for value in self.values if value.property == property_id]

    @property
    def extent(self) -> tuple[int, int]:
        """The offsets that enclose the mention and all its values."""
        spans = [self.span, *(value.span for value in self.values)]
        return min(span.start for span in spans), max(span.end for span in spans)

    def to_json(self) -> Json:
        return {
            "class": self.event_class,
            "mention": self.span.to_json(),
            **_known(self, ("modality", "confidence", "item")),
            "properties": [value.to_json() for value in self.values],
        }


@dataclass(frozen=True, slots=True)
class Labelled:
    """A document with its mentions; `ontologies` says what was looked for."""

    document: Document
    mentions: tuple[Mention, ...] = ()
    ontologies: tuple[str, ...] = ()
    run: Mapping[str, Any] | None = None

    def to_json(self) -> Json:
        return {
            **_known(self.document, ("id", "text", *DOCUMENT_FACTS)),
            "ontologies": list(self.ontologies),
            "events": [mention.to_json() for mention in self.mentions],
            **_known(self, ("run",)),
        }

    def to_line(self) -> bytes:
        return _line(self.to_json())

    @classmethod
    def from_json(cls, record: Json, document: Document) -> "Labelled":
        """Read the labels of `record`, checking each span against the document's text."""
        if "events" not in record:
            raise KgpopError('no "events": this is not the labelled format')
        return cls(
            document,
            tuple(_mention(event, document.text) for event in read_list(record, "events", dict)),
            tuple(read_list(record, "ontologies", str)),
            _optional(record, "run", dict),
        )


def _line(record: Json) -> bytes:
    line = json.dumps(record, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":  # some readers would break the line at these
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return f"{line}\n".encode(errors="replace")


def _known(source: object, names: tuple[str, ...]) -> Json:
    return {name: value for name in names if (value := getattr(source, name)) is not None}


def _optional(record: Json, key: str, *types: type) -> Any:
    value = record.get(key)
    if value is not None and type(value) not in types:
        raise KgpopError(f'"{key}" cannot be {value!r:.60}')
    return value


def _required(record: Json, key: str, kind: type) -> Any:
    value = _optional(record, key, kind)
    if value is None:
        raise KgpopError(f'"{key}" is missing from {record!r:.80}')
    return value


def read_list(record: Json, key: str, kind: type) -> list[Any]:
    items: list[Any] = _optional(record, key, list) or []
    if not all(isinstance(item, kind) for item in items):
        raise KgpopError(f'"{key}" cannot be {items!r:.60}')
    return items


def read_span(record: Json, text: str) -> Span:
    start, end = _required(record, "start", int), _required(record, "end", int)
    if not 0 <= start < end <= len(text):
        raise KgpopError(f"offsets {start}-{end} are not a span of the text")
    span = Span.of(text, start, end)
    if record.get("text", span.text) != span.text:
        raise KgpopError(
            f"offsets {start}-{end} hold {span.text!r:.60}, not {record['text']!r:.60}"
        )
    return span


def _modality(record: Json) -> str | None:
    modality: str | None = _optional(record, "modality", str)
    if modality not in (None, *MODALITIES):
        raise KgpopError(f"modality {modality!r:.60} is none of {', '.join(MODALITIES)}")
    return modality


def _refuse_misspelling(record: Json, keys: tuple[str, ...]) -> None:
    """Other keys are welcome, but "modalty" would silently make a denial an event."""
    for key in record.keys() - {*keys, "text", "start", "end"}:
        for meant in get_close_matches(key.lower(), keys, 1, 0.8):
            if meant not in record:
                raise KgpopError(f'unknown key "{key}"; is "{meant}" meant?')


def _value(record: Json, text: str) -> Value:
    _refuse_misspelling(record, ("property", *_VALUE_FACTS[:-2]))
    country, role = (_optional(record, key, str) for key in ("country", "role"))
    return Value(
        _required(record, "property", str),
        read_span(record, text),
        _modality(record),
        _optional(record, "value", str, int, float),
        _optional(record, "bound", str) or None,
        country.upper() if country else None,
        role.upper() if role else None,
        _optional(record, "affiliation", str) or None,
        _optional(record, "label", str) or None,
        _optional(record, "kind", str) or None,
    )


def _mention(record: Json, text: str) -> Mention:
    _refuse_misspelling(record, ("class", "mention", "properties", "modality", "confidence"))
    return Mention(
        _required(record, "class", str),
        read_span(_required(record, "mention", dict), text),
        tuple(_value(value, text) for value in read_list(record, "properties", dict)),
        _modality(record) or "actual",
        _optional(record, "confidence", int, float),
        item if isinstance(item := record.get("item"), str) else None,
    )

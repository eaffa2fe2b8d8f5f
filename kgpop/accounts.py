"""What one mention says happened, in the plain form from which events are merged and described."""

import json
from typing import Any, NamedTuple

from kgpop.periods import Period

_ENCODER = json.JSONEncoder(
    check_circular=False,
    separators=(",", ":"),
    default=lambda p: (p.earliest, p.latest, p.precision),
)


class Told(NamedTuple):
    """A value that the text asserts."""

    property: str
    """Its IRI."""
    range: str
    term: str | None
    """As the event would state it. "Last week" has none."""
    label: str
    code: str | None = None
    role: str | None = None
    bound: str | None = None
    is_linked: bool = False
    """It is an item of some graph, not a node made from words."""
    period: Period | None = None
    number: float | None = None


class Origin(NamedTuple):
    """A document, with what tells independent ones from copies."""

    document: str
    makers: list[str]
    """Its outlet, its site and its news agency."""
    sketch: list[int]
    countries: list[str]
    """Those that its title and opening name."""


class Account(NamedTuple):
    mention: str
    event: str
    """The event IRI that the mention owns."""
    origin: Origin
    ontology: str
    class_id: str
    item: str | None
    """The event in another graph, where the labels say."""
    words: str
    quote: str
    start: int
    """Of its words in the document."""
    quote_start: int
    confidence: float | None
    published: Period | None
    period: Period | None
    is_stated: bool
    """The period comes from the text, not from publication."""
    told: list[Told]
    twins: list[str]
    """The mentions of the other kind, dyadic or not, that come from the same words."""

    @property
    def order(self) -> tuple[Any, ...]:
        """Earliest report first, and the undated last."""
        published = self.published.earliest if self.published else (10**6,)
        return published, self.origin.document, self.start, self.mention

    def pack(self) -> str:
        return _ENCODER.encode(self)

    @classmethod
    def unpack(cls, packed: str) -> "Account":
        mention, event, origin, *rest, published, period, is_stated, told, twins = json.loads(
            packed
        )
        values = [Told._make((*row[:-2], _period(row[-2]), row[-1])) for row in told]
        ends = (_period(published), _period(period), is_stated, values, twins)
        return cls._make((mention, event, Origin._make(origin), *rest, *ends))


class Known(NamedTuple):
    """What comparing an event with a target graph found."""

    target: str
    item: str | None = None
    statements: dict[str, list[list[str]]] = {}  # noqa: RUF012
    """The item's values, each with its label, by property."""
    maybe: list[str] = []  # noqa: RUF012
    """Items that it might be, where none is certain."""


def _period(row: list[Any] | None) -> Period | None:
    return Period(tuple(row[0]), tuple(row[1]), row[2]) if row else None

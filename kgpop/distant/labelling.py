"""Distant supervision: an event's statements, where a sentence that links to it holds them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from functools import cached_property

from kgpop.distant.items import Item
from kgpop.distant.linked import Page
from kgpop.events import Mention, Span, Value
from kgpop.namespaces import WDT, shorten
from kgpop.ontology import Ontology, Property, Range
from kgpop.periods import Period
from kgpop.resolve.dates import resolve_date
from kgpop.resolve.finding import find_dates, find_numbers
from kgpop.resolve.numbers import parse_number
from kgpop.sources.source import Term

_NAME_BEFORE, _NAME_AFTER = re.compile(r"\b([A-Z][a-z]+) $"), re.compile(r" [A-Z]\w")
_COMPASS = re.compile("North|South|East|West|New")
_TITLE = re.compile(
    "President|Minister|Governor|Senator|General|Marshal|Admiral|Colonel|Captain|Commander|King|Queen|Emperor|Prince|Sultan|Sir|Lord|The"
)
_YEAR_AND_ON = re.compile(r"\+?(-?\d{4,6}(?:-\d\d){0,2})(?:$|[TZ+-])")


class Sentence:
    def __init__(
        self,
        page: Page,
        items: Mapping[str, Sequence[Item]],
        names: Mapping[str, Sequence[str]],
        ontology: Ontology,
    ) -> None:
        self._text, self._published = page.document.text, page.document.date
        self._names, self._ontology = names, ontology
        self._links = [
            (Span.of(self._text, link.start, link.end), items[link.target]) for link in page.links
        ]

    @property
    def is_ambiguous(self) -> bool:
        """A title that names several items, one of them an event, can be labelled neither way."""
        return any(len(items) > 1 and any(i.classes for i in items) for _, items in self._links)

    def events(self) -> Iterator[tuple[Item, Mention]]:
        firsts = {items[0].iri: (span, items[0]) for span, items in reversed(self._links) if items}
        for span, item in sorted(firsts.values(), key=lambda link: link[0].start):
            for event_class in item.classes:
                properties = (self._ontology.properties[name] for name in event_class.properties)
                values = [value for prop in properties for value in self._values(prop, item, span)]
                yield (
                    item,
                    Mention(
                        event_class.id, span, tuple(sorted(values, key=lambda v: v.span.start))
                    ),
                )

    def _values(self, prop: Property, item: Item, mention: Span) -> Iterator[Value]:
        taken: list[Span] = []
        found = [
            # The most exact wording, then one outside the event's name, then the nearest.
            min(
                options,
                key=lambda v: (
                    -len(str(v.value or "")),
                    bool(v.span.overlap(mention)),
                    abs(v.span.start - mention.start),
                    -len(v.span.text),
                ),
            )
            for term in sorted(term for iri, term in item.statements if iri == prop.iri)
            if (options := list(self._holding(prop, term, mention)))
        ]
        for value in sorted(found, key=lambda value: -len(value.span.text)):
            if not any(value.span.overlap(span) for span in taken):
                taken.append(value.span)
                yield value

    def _holding(self, prop: Property, term: Term, mention: Span) -> Iterator[Value]:
        if term.is_iri:
            linked = [
                span for span, items in self._links if any(i.iri == term.value for i in items)
            ]
            for span in linked or self._named(self._names.get(term.value, ()), mention):
                yield Value(prop.id, span, value=shorten(term.value))
        elif prop.range is Range.DATE:
            for span, period in self._dated(term.value, prop):
                yield Value(prop.id, span, value=str(period) if period else None)
        elif prop.range in (Range.COUNT, Range.NUMBER):
            for span, number in self._numbers:
                if _equal(number, term.value) and not (
                    span.overlap(mention) and span.start > mention.start
                ):
                    yield Value(prop.id, span, value=number)
        else:
            yield from (Value(prop.id, span) for span in self._named([term.value], mention))

    def _named(self, names: Sequence[str], mention: Span) -> list[Span]:
        """Whole words, and not those of a link to something else: "Sudan" in "South Sudan"."""
        spans = [
            Span.of(self._text, *found.span())
            for name in names
            if len(name) > 2 or (len(name) == 2 and name.isupper())
            for spelling in {name, name[0].upper() + name[1:]}
            if spelling in self._text
            for found in re.finditer(rf"(?<!\w){re.escape(spelling)}(?!\w)", self._text)
        ]
        others = [span for span, items in self._links if span != mention]
        unknown = [span for span, items in self._links if not items]
        return [
            span
            for span in spans
            if span != mention
            and (span.overlap(mention) or not self._in_longer_name(span))
            and not any(
                span.overlap(other) and (span != other or other not in unknown) for other in others
            )
            and not any(
                span != longer and span.overlap(longer) == len(span.text) for longer in spans
            )
        ]

    def _in_longer_name(self, span: Span) -> bool:
        """As in "Air France" or "Napoleon III", but not "General Ney"."""
        before = _NAME_BEFORE.search(self._text, max(0, span.start - 30), span.start)
        joined = (
            before
            and not _TITLE.fullmatch(before[1])
            and (before.start() or _COMPASS.match(before[1]))
        )
        return span.text[0].isupper() and bool(joined or _NAME_AFTER.match(self._text, span.end))

    def _dated(self, written: str, prop: Property) -> Iterator[tuple[Span, Period | None]]:
        found = _YEAR_AND_ON.match(written)
        stated = Period.parse(found[1]) if found else None
        if stated is None:
            return
        # Wikidata writes a year as its first day, and a month too.
        year, month, day = stated.earliest
        if prop.iri.startswith(WDT) and day == 1:
            stated = Period.of(year, month if month > 1 else None)
        for span in self._dates:
            alone = resolve_date(span.text, self._published)
            period = resolve_date(span.text, None, year=year) or alone
            if period and (_holds(period, stated) or (period == alone and _holds(stated, period))):
                yield span, period if period == alone and period.precision != "range" else None

    @cached_property
    def _dates(self) -> list[Span]:
        return find_dates(self._text)

    @cached_property
    def _numbers(self) -> list[tuple[Span, int | float]]:
        days = [date for date in self._dates if not date.text.isdigit()]
        spans = (s for s in find_numbers(self._text) if not any(map(s.overlap, days)))
        return [(span, n) for span in spans if (n := parse_number(span.text)) is not None]


def _holds(outer: Period, inner: Period) -> bool:
    return outer.earliest <= inner.earliest and inner.latest <= outer.latest


def _equal(number: float, written: str) -> bool:
    try:
        return Decimal(repr(number)) == Decimal(written)
    except InvalidOperation:
        return False

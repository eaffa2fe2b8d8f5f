"""A document's mentions as accounts: only what happened, and only what the text supports."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kgpop import namespaces
from kgpop.accounts import Account, Origin, Told
from kgpop.events import HAPPENED
from kgpop.graph.mentions import Claim, Record
from kgpop.graph.terms import calendar_date, iri, typed
from kgpop.ontology import Range
from kgpop.periods import Period, iso
from kgpop.sentences import flatten, plain

MAGNITUDE, PART_OF = namespaces.KG + "magnitude", namespaces.WDT + "P361"
SCALES = {
    namespaces.WDT + "P2527": re.compile(r"(?i:moment[- ]magnitude)|(?<![A-Za-z])Mww?(?![a-z])"),
    namespaces.WDT + "P2528": re.compile(r"(?i)richter|local magnitude"),
}
_SPOKEN = ("AGREE", "THREATEN", "REQUEST", "REJECT")
_BACKWARD = re.compile(r"\b(?:last|past|ago|earlier|previous|since|recent)", re.IGNORECASE)


def makes_event(record: Record) -> bool:
    return record.mention.modality in HAPPENED


def accounts_of(records: Sequence[Record], origin: Origin, date: str | None) -> list[Account]:
    published, by_sentence = Period.parse(date or ""), defaultdict(list)
    for record in records:
        by_sentence[record.quote.start].append(record)
    return [
        _account(record, by_sentence[record.quote.start], origin, published)
        for record in filter(makes_event, records)
    ]


def _account(
    record: Record, neighbours: Sequence[Record], origin: Origin, published: Period | None
) -> Account:
    mention, is_dyadic = record.mention, record.event_class.dyadic
    claims = [c for c in record.claims if c.term and c.value.modality in (None, *HAPPENED)]
    period, source = _stated_period(claims), "text"
    if is_dyadic:
        period, source = _dyadic_period(record, period, published)
        claims = [claim for claim in claims if claim.property.iri != namespaces.KG + "time"]
    return Account(
        record.node,
        record.event,
        origin,
        record.ontology.name,
        mention.event_class,
        iri(mention.item or ""),
        plain(mention.span.text),
        flatten(record.quote.text),
        mention.span.start,
        record.quote.start,
        mention.confidence,
        published,
        period,
        source == "text",
        [told for claim in claims for told in _told(claim, record, neighbours)],
        sorted(
            other.node
            for other in filter(makes_event, neighbours)
            if other.event_class.dyadic != is_dyadic and other.mention.span.overlap(mention.span)
        ),
    )


def _told(claim: Claim, record: Record, neighbours: Sequence[Record]) -> Iterator[Told]:
    value, known = claim.value, claim.property
    others = [c for c in record.claims if c.property is known and c is not claim]
    if value.bound == "at most" and any(other.value.bound for other in others):
        return  # a range counts as its lower end
    told = Told(
        known.iri,
        known.range,
        _whole_of(claim, record, neighbours) or asserted_term(claim),
        claim.label,
        claim.code,
        value.role,
        value.bound,
        claim.is_linked,
        claim.period,
        value.value if isinstance(value.value, int | float) else None,
    )
    yield told
    if known.iri == MAGNITUDE:
        named = [scale for scale, words in SCALES.items() if words.search(record.quote.text)]
        measured = {c.term for r in neighbours for c in r.claims if c.property is known}
        if len(named) == len(measured) == 1:
            yield told._replace(property=named[0])


def _whole_of(claim: Claim, record: Record, neighbours: Sequence[Record]) -> str | None:
    """A battle's "part of" points to its war, where the sentence has that as an event too."""
    if claim.property.iri == PART_OF and claim.value.value is None:
        words = claim.value.span
        for other in filter(makes_event, neighbours):
            same_words = 2 * other.mention.span.overlap(words) >= len(words.text)
            if same_words and other is not record and other.ontology is record.ontology:
                return other.event
    return None


def asserted_term(claim: Claim) -> str | None:
    if claim.period is None:
        return claim.term
    if claim.period.precision == "range":  # "last week" is no point in time
        return None
    if claim.property.iri.startswith(namespaces.WDT):  # as Wikidata writes its own
        return typed(f"{iso(claim.period.earliest)}T00:00:00Z", "dateTime")
    return calendar_date(claim.period)


def _stated_period(claims: list[Claim]) -> Period | None:
    starts, times, ends = (
        [claim.period for claim in claims if claim.period and claim.property.marks == mark]
        for mark in ("start", "time", "end")
    )
    if not (starts or times or ends):  # an ontology need not say what its dates mark
        times = [claim.period for claim in claims if claim.period]
    # "The 2016 election on 8 November": the year adds nothing to the day.
    times = [
        t
        for t in times
        if not any(t != o and t.earliest <= o.earliest and o.latest <= t.latest for o in times)
    ]
    if not (starts or times or ends):
        return None
    first = min(starts or times or ends, key=lambda period: period.earliest)
    return first.until(max(ends or times or starts, key=lambda period: period.latest))


def _dyadic_period(
    record: Record, stated: Period | None, published: Period | None
) -> tuple[Period | None, str]:
    if published is None or (stated and stated.latest <= published.latest):
        return stated, "text"
    spoken = record.event_class.category in _SPOKEN
    if stated and stated.earliest <= published.latest and not spoken:
        clipped = Period.of(*stated.earliest).until(Period.of(*published.latest))
        return (clipped if stated.precision == "range" else stated), "text"
    # A day after publication is the promised day, but "last summer" rules out the day of the news.
    looks_back = any(
        _BACKWARD.search(c.label) for c in record.claims if c.property.range is Range.DATE
    )
    unknown = record.has_date_words and not stated and (looks_back or not spoken)
    return (
        published if record.mention.modality == "actual" and not unknown else None
    ), "publication"

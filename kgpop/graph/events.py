"""Events, computed from mentions: only what happened, and only what the text supports."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from kgpop import namespaces
from kgpop.events import AGENT, HAPPENED, PATIENT
from kgpop.graph.mentions import Claim, Record
from kgpop.graph.terms import (
    KG,
    PROV,
    RDF,
    RDFS,
    SCHEMA,
    WDT,
    Fact,
    calendar_date,
    describe,
    number,
    period_facts,
    text,
    typed,
)
from kgpop.ontology import Range
from kgpop.periods import Period, iso
from kgpop.sentences import plain

_SCALES = {
    WDT.P2527: re.compile(r"(?i:moment[- ]magnitude)|(?<![A-Za-z])Mww?(?![a-z])"),
    WDT.P2528: re.compile(r"(?i)richter|local magnitude"),
}
_NAME = re.compile(r"\s[A-ZÀ-Þ]|\d{4}")
_SPOKEN = ("AGREE", "THREATEN", "REQUEST", "REJECT")
_BACKWARD = re.compile(r"\b(?:last|past|ago|earlier|previous|since|recent)", re.IGNORECASE)
_LONGEST_LABEL = 250


def makes_event(record: Record) -> bool:
    return record.mention.modality in HAPPENED


def event_triples(record: Record, neighbours: Sequence[Record], published: Period | None) -> str:
    """`neighbours` are the mentions of the same sentence."""
    claims = [
        _linked(c, record, neighbours)
        for c in record.claims
        if c.term and c.value.modality in (None, *HAPPENED)
    ]
    class_term = f"<{record.event_class.iri}>"
    period, source = _stated_period(claims), "text"
    facts: list[Fact] = []
    if record.event_class.dyadic:
        period, source = _dyadic_period(record, period, published)
        claims = [claim for claim in claims if claim.property.iri != namespaces.KG + "time"]
        facts.append((RDFS.label, text(_dyadic_label(record, claims), "en")))
    else:
        facts += _label_and_description(record, claims, period)
        facts.append(
            (WDT.P31, class_term if record.event_class.iri.startswith(namespaces.WD) else None)
        )
    statements = {
        f"{record.event[:-1]}-{n}>": pair for n, pair in enumerate(_pairs(record, claims), 1)
    }
    facts += [
        (RDF.type, KG.Event),
        (RDF.type, class_term),
        (KG.class_, class_term),
        (KG.confidence, number(record.mention.confidence, "decimal")),
        (PROV.wasDerivedFrom, record.node),
        *([*period_facts(period), (KG.dateSource, text(source))] if period else []),
        *(fact for claim in claims for fact in _asserted(claim, record, neighbours)),
        *((KG.involves, text(claim.code)) for claim in claims),
        *((KG.statement, statement) for statement in statements),
    ]
    return describe(record.event, facts) + "".join(
        describe(
            node,
            [
                (RDF.type, RDF.Statement),
                (RDF.subject, agent),
                (RDF.predicate, class_term),
                (RDF.object, patient),
            ],
        )
        for node, (agent, patient) in statements.items()
    )


def asserted_term(claim: Claim) -> str | None:
    if claim.period is None:
        return claim.term
    if claim.period.precision == "range":  # "last week" is no point in time
        return None
    if claim.property.iri.startswith(namespaces.WDT):  # as Wikidata writes its own
        return typed(f"{iso(claim.period.earliest)}T00:00:00Z", "dateTime")
    return calendar_date(claim.period)


def _asserted(claim: Claim, record: Record, neighbours: Sequence[Record]) -> Iterator[Fact]:
    others = [c for c in record.claims if c.property is claim.property and c is not claim]
    if claim.value.bound == "at most" and any(other.value.bound for other in others):
        return  # a range counts as its lower end
    yield f"<{claim.property.iri}>", asserted_term(claim)
    if claim.property.iri == namespaces.KG + "magnitude":
        named = [scale for scale, words in _SCALES.items() if words.search(record.quote.text)]
        measured = {c.term for r in neighbours for c in r.claims if c.property is claim.property}
        if len(named) == len(measured) == 1:
            yield named[0], claim.term


def _linked(claim: Claim, record: Record, neighbours: Sequence[Record]) -> Claim:
    """A battle's "part of" points to its war, where the sentence has that as an event too."""
    if f"<{claim.property.iri}>" == WDT.P361 and claim.value.value is None:
        words = claim.value.span
        for other in filter(makes_event, neighbours):
            same_words = 2 * other.mention.span.overlap(words) >= len(words.text)
            if same_words and other is not record and other.ontology is record.ontology:
                return replace(claim, term=other.event)
    return claim


def _pairs(record: Record, claims: list[Claim]) -> list[tuple[str, str]]:
    if not record.event_class.dyadic:
        return []
    agents, patients = (
        list(dict.fromkeys(c.term for c in claims if c.term and c.property.id == side))
        for side in (AGENT, PATIENT)
    )
    if record.event_class.symmetric and (not agents or not patients or {*agents} & {*patients}):
        return list(combinations(dict.fromkeys([*agents, *patients]), 2))  # no sides, only parties
    return list(product(agents, patients))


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


def _dyadic_label(record: Record, claims: list[Claim]) -> str:
    agents, patients = (
        ", ".join(claim.label for claim in claims if claim.property.id == side) or "?"
        for side in (AGENT, PATIENT)
    )
    return _shortened(
        f"{agents} {'↔' if record.event_class.symmetric else '→'} {patients}: "
        f"{record.event_class.label}"
    )


def _label_and_description(
    record: Record, claims: list[Claim], period: Period | None
) -> list[Fact]:
    kind = record.event_class.label
    place, country = (
        next((c.label for c in claims if c.property.range is r), None)
        for r in (Range.PLACE, Range.COUNTRY)
    )
    year = None
    if period and period.earliest[0] == period.latest[0]:
        year = (
            str(period.earliest[0]) if period.earliest[0] > 0 else f"{1 - period.earliest[0]} BCE"
        )
    words = plain(record.mention.span.text)
    label = words if _NAME.search(words) else " ".join(filter(None, (year, place or country, kind)))
    where = ", ".join(dict.fromkeys(filter(None, (place, country))))
    description = " ".join(filter(None, (year, kind, where and f"in {where}")))
    return [
        (RDFS.label, text(_shortened(label), "en")),
        (SCHEMA.description, text(_shortened(description), "en")),
    ]


def _shortened(label: str) -> str:
    """Wikidata's limit; the whole words stay in the mention."""
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"

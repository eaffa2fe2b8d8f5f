"""The record: triples for documents, runs and what each sentence says."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from kgpop.events import Document, Mention, Span, Value
from kgpop.graph.entities import entity
from kgpop.graph.terms import (
    DCT,
    KG,
    PROV,
    RDF,
    RDFS,
    SCHEMA,
    Fact,
    calendar_date,
    describe,
    iri,
    mint,
    number,
    period_facts,
    text,
    typed,
)
from kgpop.ontology import EventClass, Ontology, Property, Range
from kgpop.periods import Period
from kgpop.sentences import plain
from kgpop.usage import Usage


@dataclass(frozen=True, slots=True)
class Claim:
    """A value as the graph sees it."""

    node: str
    value: Value
    property: Property
    label: str
    term: str | None = None
    period: Period | None = None
    triples: str = ""
    code: str | None = None
    is_linked: bool = False


@dataclass(frozen=True, slots=True)
class Record:
    """A mention as the graph sees it. It owns the IRI of the event that it may make."""

    node: str
    event: str
    mention: Mention
    ontology: Ontology
    quote: Span
    claims: list[Claim]
    has_date_words: bool
    """Also true where they were unresolved or rejected."""

    @property
    def event_class(self) -> EventClass:
        return self.ontology.classes[self.mention.event_class]


def document_term(document: Document, base: str) -> str:
    """The user's id is left out: ids collide between files, and change when a file is renamed."""
    facts = (document.text, document.date, document.title, document.url, document.outlet)
    return mint(base, "document", json.dumps(facts))


def document_triples(document: Document, term: str, read_for: list[str]) -> str:
    def day(written: str | None) -> str | None:
        period = Period.parse(written or "")
        return calendar_date(period) if period else None

    return describe(
        term,
        [
            (RDF.type, KG.Document),
            (RDF.type, PROV.Entity),
            (DCT.identifier, text(document.id)),
            (DCT.issued, day(document.date)),
            (DCT.title, text(document.title)),
            (SCHEMA.url, text(document.url)),
            (KG.outlet, text(document.outlet)),
            (KG.retrieved, day(document.retrieved)),
            *((KG.readFor, text(name)) for name in read_for),
        ],
    )


def now() -> str:
    return typed(datetime.now(UTC).isoformat(), "dateTime")


def _reader(run: Mapping[str, Any]) -> tuple[str, list[str | None]]:
    made_by = (run.get(key) for key in ("extractor", "model", "fingerprint", "kgpop"))
    settings = json.dumps(run.get("settings", {}), sort_keys=True)
    return settings, [None if fact is None else str(fact) for fact in made_by]


def is_same_reader(settings: str | None, agent: object, run: Mapping[str, Any], base: str) -> bool:
    ours, made_by = _reader(run)
    return (settings, str(agent)) == (ours, mint(base, "model", *made_by))


def run_triples(run: Mapping[str, Any] | None, started: str, base: str) -> tuple[str, str]:
    """The run's term and its triples. Labels that name no extractor are credited to `load`."""
    run = run or {}
    settings, made_by = _reader(run)
    extractor, model, fingerprint, version = made_by
    term, agent = mint(base, "run", started, settings, *made_by), mint(base, "model", *made_by)
    activity: list[Fact] = [
        (RDF.type, PROV.Activity),
        (PROV.startedAtTime, started),
        (PROV.wasAssociatedWith, agent),
        (KG.settings, text(settings)),
    ]
    software: list[Fact] = [
        (RDF.type, PROV.SoftwareAgent),
        (
            RDFS.label,
            text(f"kgpop {extractor or 'load'}" + (f", model {model}" if model else ""), "en"),
        ),
        (KG.extractor, text(extractor)),
        (KG.model, text(model)),
        (KG.fingerprint, text(fingerprint)),
        (SCHEMA.softwareVersion, text(version)),
    ]
    return term, describe(term, activity) + describe(agent, software)


def usage_facts(usage: Usage) -> list[Fact]:
    spent = usage.spent
    return [
        (KG.requests, number(spent.requests)),
        (KG.reusedAnswers, number(usage.reused.requests)),
        (KG.promptTokens, number(spent.prompt_tokens)),
        (KG.cachedTokens, number(spent.cached_tokens)),
        (KG.completionTokens, number(spent.completion_tokens)),
        (KG.cost, number(round(spent.cost, 6), "decimal") if usage.priced else None),
        (KG.stopped, text(usage.stopped)),
    ]


def make_record(
    mention: Mention, ontology: Ontology, quote: Span, base: str, document: str
) -> Record:
    """Identity rests on words and offsets, so that resolving them again keeps the IRIs."""
    values = {(v.property, v.span.start, v.span.end): v for v in mention.values}
    class_iri = ontology.classes[mention.event_class].iri
    content = (
        document,
        class_iri,
        mention.span.start,
        mention.span.end,
        mention.modality,
        sorted(values),
    )
    node = mint(base, "mention", *content)
    claims = [
        _claim(f"{node[:-1]}-{n}>", value, ontology.properties[value.property], base, document)
        for n, (_, value) in enumerate(sorted(values.items()), 1)
    ]
    dated = any(claim.property.range is Range.DATE for claim in claims)
    return Record(node, mint(base, "event", node), mention, ontology, quote, claims, dated)


def _claim(node: str, value: Value, prop: Property, base: str, document: str) -> Claim:
    """A value of the wrong kind becomes a term all the same: rejecting it is SHACL's job."""
    label, resolved = plain(value.span.text), value.value
    if prop.range is Range.TEXT:
        return Claim(node, value, prop, label, text(label if resolved is None else str(resolved)))
    if prop.range not in (Range.DATE, Range.COUNT, Range.NUMBER):
        thing = entity(value, prop.range, base, document)
        return Claim(
            node,
            value,
            prop,
            thing.label,
            thing.term,
            triples=thing.triples,
            code=thing.code,
            is_linked=not thing.term.startswith(f"<{base}"),
        )
    if resolved is None:
        return Claim(node, value, prop, label)
    if prop.range is Range.DATE:
        if period := Period.parse(str(resolved)):
            return Claim(
                node,
                value,
                prop,
                label,
                text(str(period)),
                period,
                describe(node, period_facts(period)),
            )
        return Claim(
            node, value, prop, label, triples=describe(node, [(KG.earliest, text(str(resolved)))])
        )
    if isinstance(resolved, str) or not math.isfinite(resolved):
        return Claim(node, value, prop, label, text(str(resolved)))
    return Claim(
        node,
        value,
        prop,
        label,
        number(resolved, "decimal" if prop.range is Range.NUMBER else None),
    )


def span_facts(span: Span) -> list[Fact]:
    return [
        (KG.text, text(span.text)),
        (KG.start, typed(span.start, "integer")),
        (KG.end, typed(span.end, "integer")),
    ]


def mention_triples(record: Record, document: str, run: str) -> str:
    mention = record.mention
    facts: list[Fact] = [
        (RDF.type, KG.Mention),
        (KG.class_, f"<{record.event_class.iri}>"),
        (KG.ontology, text(record.ontology.name)),
        (KG.modality, text(mention.modality)),
        (KG.confidence, number(mention.confidence, "decimal")),
        (KG.quote, text(record.quote.text)),
        (KG.item, iri(mention.item or "")),
        (KG.quoteStart, typed(record.quote.start, "integer")),
        *span_facts(mention.span),
        (PROV.wasDerivedFrom, document),
        (PROV.wasGeneratedBy, run),
        *((KG.claim, claim.node) for claim in record.claims),
    ]
    return describe(record.node, facts) + "".join(map(_claim_triples, record.claims))


def _claim_triples(claim: Claim) -> str:
    facts: list[Fact] = [
        (KG.property, f"<{claim.property.iri}>"),
        *span_facts(claim.value.span),
        (KG.value, claim.term),
        (KG.bound, text(claim.value.bound)),
        (KG.modality, text(claim.value.modality)),
        (KG.role, text(claim.value.role)),
    ]
    if claim.is_linked and claim.value.label:
        facts += [
            (KG.linkedAs, text(claim.value.label)),
            (KG.kind, text(claim.value.kind)),
            (KG.countryCode, text(claim.code)),
            (KG.body, text(claim.value.affiliation)),
        ]
    return describe(claim.node, facts) + claim.triples

"""SHACL between triples and store: what fails is set aside, with its reason."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from kgpop.accounts import Account, Origin
from kgpop.events import Document, Mention, Span, Value
from kgpop.graph.accounts import accounts_of, asserted_term
from kgpop.graph.events import event_triples
from kgpop.graph.mentions import (
    Claim,
    Record,
    document_triples,
    make_record,
    mention_triples,
    span_facts,
)
from kgpop.graph.terms import DCT, KG, PROV, RDF, Fact, describe, mint, text, typed
from kgpop.graph.validation import Validator, Violation
from kgpop.merge.sources import origin_of
from kgpop.ontology import Ontology

_ORDER = "urn:kgpop:shape:Order"
_Faults = dict[str, list[Violation]]


@dataclass(frozen=True, slots=True)
class Rejection:
    """A value, a whole mention, or with neither the document itself."""

    reason: str
    quote: Span | None = None
    mention: Mention | None = None
    value: Value | None = None


@dataclass(slots=True)
class Draft:
    """One document on its way into the store."""

    document: Document
    term: str
    base: str
    run: str
    read_for: list[str]
    records: list[Record] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    is_new: bool = True
    """False where the store already has all that this reading could add."""
    admitted: bool = True
    identifiers: int = 0
    record_triples: str = ""
    accounts: list[Account] = field(default_factory=list)
    lone_events: dict[str, str] = field(default_factory=dict)
    """The triples of each mention's event, should nothing merge with it."""

    def add(self, mention: Mention, ontology: Ontology | None, quote: Span) -> None:
        """A class or property outside the ontology has no IRI, so it never reaches SHACL."""
        if ontology is None:
            self.rejections.append(
                Rejection(f"the class {mention.event_class} is not in the ontology", quote, mention)
            )
            return
        event_class = ontology.classes[mention.event_class]
        values = [value for value in mention.values if not ontology.identifies(value.property)]
        self.identifiers += len(mention.values) - len(values)
        for value in values:
            if value.property not in event_class.properties:
                reason = f"{event_class.label} does not take the property {value.property}"
                self.rejections.append(Rejection(reason, quote, mention, value))
        kept = tuple(value for value in values if value.property in event_class.properties)
        self.records.append(
            make_record(replace(mention, values=kept), ontology, quote, self.base, self.term)
        )

    def triples(self) -> str:
        """For validation, in which each mention makes an event of its own."""
        self.record_triples = ""
        if not self.admitted:
            return ""
        self.records = list({record.node: record for record in self.records}.values())
        ontologies = {record.ontology.name: record.ontology for record in self.records}
        origin = (
            origin_of(self.document, self.term) if self.records else Origin(self.term, [], [], [])
        )
        self.accounts = accounts_of(self.records, origin, self.document.date)
        self.lone_events = {a.mention: event_triples([a], ontologies) for a in self.accounts}
        self.record_triples = document_triples(self.document, self.term, self.read_for) + "".join(
            mention_triples(record, self.term, self.run) for record in self.records
        )
        return self.record_triples + "".join(self.lone_events.values())

    def rejection_triples(self) -> Iterator[tuple[str, str]]:
        for rejection in self.rejections:
            mention, value = rejection.mention, rejection.value
            rejected = value or mention
            labelled = json.dumps(rejected.to_json(), ensure_ascii=False) if rejected else None
            node = mint(
                self.base,
                "rejection",
                self.term,
                rejection.reason,
                mention and mention.span,
                labelled,
            )
            facts: list[Fact] = [
                (RDF.type, KG.Rejection),
                (KG.reason, text(rejection.reason)),
                (DCT.identifier, text(self.document.id)),
                (PROV.wasDerivedFrom, self.term),
                (PROV.wasGeneratedBy, self.run),
                (KG.quote, text(rejection.quote.text if rejection.quote else None)),
                (KG.rejectedClass, text(mention.event_class if mention else None)),
                (KG.rejectedProperty, text(value.property if value else None)),
                (KG.withDocument, None if self.admitted else typed("true", "boolean")),
                (KG.labelled, text(labelled)),
                *(span_facts(rejected.span) if rejected else []),
            ]
            yield node, describe(node, facts)

    def prune(self, faults: _Faults) -> bool:
        """Take out what the faults are about; false if none is about this document."""
        before, records, self.records = len(self.rejections), self.records, []
        if about_document := faults.get(self.term):
            reason = about_document[0].message
            self.rejections += [
                Rejection(reason),
                *(Rejection(reason, r.quote, r.mention) for r in records),
            ]
            self.admitted = False
            return True
        for record in records:
            bad_values, reasons = _blame(record, faults)
            if bad_values:  # the event's other faults may go with them
                self.rejections += [
                    Rejection(why, record.quote, record.mention, v) for v, why in bad_values.items()
                ]
                kept = tuple(
                    claim.value for claim in record.claims if claim.value not in bad_values
                )
                mention = replace(record.mention, values=kept)
                pruned = make_record(mention, record.ontology, record.quote, self.base, self.term)
                self.records.append(replace(pruned, has_date_words=record.has_date_words))
            elif reasons:
                self.rejections.append(Rejection(reasons[0], record.quote, record.mention))
            else:
                self.records.append(record)
        return len(self.rejections) > before


def admit(drafts: Sequence[Draft], background: str, validate: Validator) -> list[Violation]:
    """Prune `drafts` until they conform. Returns the faults that are no draft's."""
    while True:
        built = [draft.triples() for draft in drafts]
        violations = validate("".join([background, *built]))
        faults: _Faults = defaultdict(list)
        for violation in violations:
            # A statement answers for its event, whose IRI it extends.
            node = f"<{violation.node}>"
            is_statement = (
                node.startswith(f"<{drafts[0].base}event/") and "-" in node.rpartition("/")[2]
            )
            faults[f"{node.rpartition('-')[0]}>" if is_statement else node].append(violation)
        pruned = [bool(faults) and draft.prune(faults) for draft in drafts]
        drafts = [draft for draft, changed in zip(drafts, pruned, strict=True) if changed]
        if not drafts:
            return violations


def _blame(record: Record, faults: _Faults) -> tuple[dict[Value, str], list[str]]:
    """The values at fault with their reasons, and the reasons against the mention as a whole."""
    bad_values, reasons = {}, []
    for claim in record.claims:
        subjects = {claim.node, *(line.partition(" ")[0] for line in claim.triples.split("\n"))}
        if found := [
            violation for subject in sorted(subjects) for violation in faults.get(subject, ())
        ]:
            bad_values[claim.value] = found[0].message
    for violation in (*faults.get(record.node, ()), *faults.get(record.event, ())):
        suspects = _suspects(record, violation)
        bad_values |= {claim.value: violation.message for claim in suspects}
        reasons += [] if suspects else [violation.message]
    return bad_values, reasons


def _suspects(record: Record, violation: Violation) -> list[Claim]:
    if violation.shape == _ORDER:
        return [claim for claim in record.claims if claim.period]
    sides = {RDF.subject: KG.agent, RDF.object: KG.patient}
    path = sides.get(f"<{violation.path}>", f"<{violation.path}>")
    on_path = [claim for claim in record.claims if f"<{claim.property.iri}>" == path and claim.term]
    named = (f"<{violation.value}>", f'"{violation.value}"')
    return [claim for claim in on_path if (asserted_term(claim) or "").startswith(named)] or on_path

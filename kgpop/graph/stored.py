"""A stored document and its mentions, read back from the graph."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pyoxigraph as ox

from kgpop.events import Document, Mention, Span, Value
from kgpop.gazetteer import INTERNATIONAL, countries_by_code
from kgpop.graph.entities import entity
from kgpop.graph.mentions import Record, make_record
from kgpop.graph.terms import DCT, KG, PROV, RDF, RDFS, SCHEMA, node
from kgpop.namespaces import shorten
from kgpop.ontology import Ontology, Property, Range
from kgpop.sentences import plain


class Facts:
    """What a graph says of one node."""

    def __init__(self, graph: ox.Store, subject: Any) -> None:
        self.subject, self._graph = subject, graph
        self._values: dict[str, list[Any]] = defaultdict(list)
        for quad in graph.quads_for_pattern(subject, None, None) if subject else ():
            self._values[str(quad.predicate)].append(quad.object)

    def all(self, predicate: str) -> list[Any]:
        return sorted(self._values[predicate], key=str)

    def term(self, predicate: str) -> Any:
        return min(self._values[predicate], key=str, default=None)

    def text(self, predicate: str) -> str | None:
        return term.value if (term := self.term(predicate)) is not None else None

    def of(self, predicate: str) -> "Facts":
        term = self.term(predicate)
        return Facts(self._graph, term if isinstance(term, ox.NamedNode) else None)

    def each(self, predicate: str) -> list["Facts"]:
        return [Facts(self._graph, term) for term in self.all(predicate)]

    def is_a(self, kind: str) -> bool:
        return node(kind) in self._values[RDF.type]

    def triples(self) -> str:
        return "".join(
            f"{self.subject} {p} {value} .\n"
            for p, values in self._values.items()
            for value in values
        )

    def span(self) -> Span:
        return Span(
            self.text(KG.text) or "", int(self.term(KG.start).value), int(self.term(KG.end).value)
        )


@dataclass(frozen=True, slots=True)
class Stored:
    term: str
    document: Document
    records: list[Record]
    runs: dict[str, str]
    """Each mention's."""


def derived_from(graph: ox.Store, document: str) -> list[Facts]:
    """Its mentions and rejections."""
    quads = graph.quads_for_pattern(None, node(PROV.wasDerivedFrom), node(document))
    return [Facts(graph, subject) for subject in sorted((q.subject for q in quads), key=str)]


def read_stored(
    graph: ox.Store, term: str, text: str, base: str, ontologies: Mapping[str, Ontology]
) -> Stored:
    about, records, runs = Facts(graph, node(term)), [], {}
    facts = (DCT.issued, DCT.title, SCHEMA.url, KG.outlet, KG.retrieved)
    document = Document(about.text(DCT.identifier) or "", text, *map(about.text, facts))
    derived = derived_from(graph, term)
    rejected = {
        (f.text(KG.quote), f.text(KG.rejectedProperty)) for f in derived if f.is_a(KG.Rejection)
    }
    for found in (facts for facts in derived if facts.is_a(KG.Mention)):
        ontology = ontologies[found.text(KG.ontology) or ""]
        known = next(c for c in ontology.classes.values() if c.iri == found.text(KG.class_))
        properties = {p.iri: p for p in map(ontology.properties.__getitem__, known.properties)}
        values = (
            _value(c, properties[c.term(KG.property).value], base, term)
            for c in found.each(KG.claim)
        )
        confidence, quote = found.text(KG.confidence), found.term(KG.quote).value
        mention = Mention(
            known.id,
            found.span(),
            tuple(values),
            found.term(KG.modality).value,
            float(confidence) if confidence else None,
            found.text(KG.item),
        )
        start = int(found.term(KG.quoteStart).value)
        record = make_record(mention, ontology, Span(quote, start, start + len(quote)), base, term)
        lost_date = any(
            (quote, p.id) in rejected for p in properties.values() if p.range is Range.DATE
        )
        records.append(replace(record, has_date_words=True) if lost_date else record)
        runs[record.node] = str(found.term(PROV.wasGeneratedBy))
    return Stored(term, document, records, runs)


def _value(claim: Facts, known: Property, base: str, document: str) -> Value:
    span, written = claim.span(), claim.text(KG.value)
    value = Value(
        known.id,
        span,
        claim.text(KG.modality),
        bound=claim.text(KG.bound),
        role=claim.text(KG.role),
    )
    if written is None or known.range in (Range.DATE, Range.TEXT):
        return replace(value, value=written)
    if known.range in (Range.COUNT, Range.NUMBER):
        return replace(value, value=float(written) if "." in written else int(written))
    thing, words = claim.of(KG.value), plain(span.text)
    code, label = claim.text(KG.countryCode) or thing.text(KG.code), thing.text(RDFS.label)
    country = code if code is None or code in countries_by_code() else INTERNATIONAL
    body = thing.of(KG.affiliation)
    if country is None and body.subject and not written.startswith(base):
        country = INTERNATIONAL
    value = replace(
        value, country=country, affiliation=claim.text(KG.body) or body.text(RDFS.label)
    )
    if not written.startswith(base):
        return replace(
            value, value=shorten(written), label=claim.text(KG.linkedAs), kind=claim.text(KG.kind)
        )
    is_renamed = body.subject != thing.subject and label not in (words, words.partition(" ")[2])
    value = replace(value, value=label) if is_renamed else value
    # An international body that kgpop has no code for shows its country only in its IRI.
    unlisted = replace(value, country=INTERNATIONAL)
    is_unlisted = not code and entity(unlisted, known.range, base, document).term == f"<{written}>"
    return unlisted if is_unlisted else value

"""Each Wikidata-style event with its claims and their sources, read from the graph."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import pyoxigraph as ox

from kgpop.events import HAPPENED
from kgpop.graph.accounts import MAGNITUDE, SCALES
from kgpop.graph.stored import Facts
from kgpop.graph.terms import DCT, KG, PROV, RDF, SCHEMA, WDT, node
from kgpop.namespaces import WD, XSD
from kgpop.namespaces import WDT as DIRECT
from kgpop.periods import Period, iso

BOUNDS = {
    "about": "Q5727902",
    "at least": "Q55935291",
    "more than": "Q47035128",
    "at most": "Q55935272",
    "less than": "Q52834024",
}
"""Values of P1480, sourcing circumstances."""
PRECISIONS = {"year": 9, "month": 10, "day": 11}
TOLLS = ("P1120", "P1339", "P1446", "P5582")
"""Counts that change as news comes in, and so hold as of a date."""
_WIKIMEDIA = re.compile(r"(?:^|\.)wiki(?:pedia|news|source|voyage|media|data|quote|books)\.org$")


@dataclass(frozen=True, slots=True)
class Source:
    url: str | None
    published: Period | None
    retrieved: Period | None
    quote: str
    confidence: float

    @property
    def url_property(self) -> str:
        with suppress(ValueError):
            if _WIKIMEDIA.search(urlsplit(self.url or "").hostname or ""):
                return "P4656"
        return "P854"


@dataclass(frozen=True, slots=True)
class Stated:
    """One claim."""

    property: str
    """Such as P1120."""
    value: Any
    """A term, or for a date a Period."""
    bound: str | None
    source: Source
    claim: Facts
    mention: Facts


def wikidata_events(graph: ox.Store) -> Iterator[Facts]:
    for quad in graph.quads_for_pattern(None, node(RDF.type), node(KG.Event)):
        if any(graph.quads_for_pattern(quad.subject, node(WDT.P31), None)):
            yield Facts(graph, quad.subject)


def item_id(term: Any) -> str | None:
    local = term.value.removeprefix(WD) if isinstance(term, ox.NamedNode) else ""
    return local if re.fullmatch(r"Q\d+", local) else None


def source_of(mention: Facts) -> Source:
    document, run = mention.of(PROV.wasDerivedFrom), mention.of(PROV.wasGeneratedBy)
    url = document.text(SCHEMA.url) or ""
    return Source(
        url if re.match(r"(?i)https?://\S", url) else None,
        Period.parse(document.text(DCT.issued) or ""),
        Period.parse(document.text(KG.retrieved) or (run.text(PROV.startedAtTime) or "")[:10]),
        mention.text(KG.quote) or "",
        float(mention.text(KG.confidence) or 1),
    )


def claims_of(event: Facts) -> Iterator[Stated]:
    """Those of Wikidata's properties that the text asserts and that could be resolved."""
    for mention in event.each(PROV.wasDerivedFrom):
        source = source_of(mention)
        for claim in mention.each(KG.claim):
            name, value = claim.term(KG.property).value, claim.term(KG.value)
            if name == MAGNITUDE:
                scales = (s for s, words in SCALES.items() if words.search(source.quote))
                name = next((scale for scale in scales if value in event.all(f"<{scale}>")), "")
            if claim.text(KG.precision):
                value = Period.parse(value.value) if claim.text(KG.precision) != "range" else None
            if (
                value is not None
                and name.startswith(DIRECT)
                and claim.text(KG.modality) in (None, *HAPPENED)
            ):
                yield Stated(
                    name.removeprefix(DIRECT), value, claim.text(KG.bound), source, claim, mention
                )


def truthy(stated: Stated) -> Any:
    """Its value as the event would assert it."""
    if isinstance(stated.value, Period):
        return ox.Literal(midnight(stated.value), datatype=ox.NamedNode(XSD + "dateTime"))
    return stated.value


def midnight(period: Period) -> str:
    return f"{iso(period.earliest)}T00:00:00Z"

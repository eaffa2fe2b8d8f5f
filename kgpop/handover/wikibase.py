"""Events in Wikibase's own RDF: statement, value and reference nodes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import IO

import pyoxigraph as ox

from kgpop.graph.stored import Facts
from kgpop.graph.terms import (
    KG,
    OWL,
    PROV,
    RDF,
    RDFS,
    SCHEMA,
    WDT,
    Fact,
    describe,
    iri,
    mint,
    text,
    typed,
)
from kgpop.handover.evidence import (
    BOUNDS,
    PRECISIONS,
    TOLLS,
    Source,
    Stated,
    claims_of,
    midnight,
    source_of,
    truthy,
    wikidata_events,
)
from kgpop.namespaces import PREFIXES, WD
from kgpop.periods import Period

_PROP = "http://www.wikidata.org/prop/"
_OWN = {
    "p": _PROP,
    "ps": _PROP + "statement/",
    "psv": _PROP + "statement/value/",
    "pq": _PROP + "qualifier/",
    "pr": _PROP + "reference/",
    "wikibase": "http://wikiba.se/ontology#",
}
_GREGORIAN = f"<{WD}Q1985727>"


def write_wikibase(graph: ox.Store, base: str, output: IO[bytes]) -> None:
    def triples() -> Iterator[ox.Triple]:
        for event in wikidata_events(graph):
            written = "".join(_event(event, base))
            yield from dict.fromkeys(
                quad.triple for quad in ox.parse(written, ox.RdfFormat.N_TRIPLES)
            )

    ox.serialize(triples(), output, ox.RdfFormat.TURTLE, prefixes=PREFIXES | _OWN)


def _term(prefix: str, name: str) -> str:
    return f"<{_OWN[prefix]}{name}>"


def _event(event: Facts, base: str) -> Iterator[str]:
    """A known event's statements are its item's, and so is its label."""
    item = event.term(OWL.sameAs)
    subject = str(item or event.subject)
    if not item:
        names = [
            (name, str(event.term(name)))
            for name in (RDFS.label, SCHEMA.description)
            if event.term(name)
        ]
        yield describe(subject, [(RDF.type, _term("wikibase", "Item")), *names])
        sources = [source_of(mention) for mention in event.each(PROV.wasDerivedFrom)]
        yield from _statement(subject, "P31", str(event.term(WDT.P31)), [], sources, True, base)
    alike: dict[tuple[object, ...], list[Stated]] = defaultdict(list)
    for stated in claims_of(event):
        as_of = stated.source.published if stated.property in TOLLS else None
        alike[stated.property, stated.value, stated.bound, as_of].append(stated)
    for stated, *others in alike.values():
        value, facts = truthy(stated), list[Fact]()
        if stated.bound:
            facts.append((_term("pq", "P1480"), f"<{WD}{BOUNDS[stated.bound]}>"))
        if stated.property in TOLLS and stated.source.published:
            facts.append(
                (_term("pq", "P585"), typed(midnight(stated.source.published), "dateTime"))
            )
        if isinstance(stated.value, Period):
            node = mint(base, "value", stated.value)
            facts.append((_term("psv", stated.property), node))
            yield _time_value(node, stated.value)
        elif isinstance(value, ox.NamedNode) and value.value.startswith(base):
            yield describe(
                str(value), [(RDFS.label, text(stated.claim.of(KG.value).text(RDFS.label), "en"))]
            )
        is_best = value in event.all(getattr(WDT, stated.property))
        sources = [each.source for each in (stated, *others)]
        yield from _statement(subject, stated.property, str(value), facts, sources, is_best, base)


def _statement(
    subject: str,
    name: str,
    value: str,
    facts: list[Fact],
    sources: list[Source],
    is_best: bool,
    base: str,
) -> Iterator[str]:
    """An outdated or outvoted claim keeps normal rank, below the preferred one."""
    node = mint(base, "statement", subject, name, value, facts)
    references = {mint(base, "reference", source): source for source in sources}
    is_ranked = is_best and (name in TOLLS or not value.startswith("<"))
    yield describe(
        subject, [(_term("p", name), node), (getattr(WDT, name), value if is_best else None)]
    )
    yield describe(
        node,
        [
            (RDF.type, _term("wikibase", "Statement")),
            (RDF.type, _term("wikibase", "BestRank") if is_best else None),
            (
                _term("wikibase", "rank"),
                _term("wikibase", "PreferredRank" if is_ranked else "NormalRank"),
            ),
            (_term("ps", name), value),
            *facts,
            *((PROV.wasDerivedFrom, reference) for reference in references),
        ],
    )
    for reference, source in references.items():
        dates = {"P813": source.retrieved, "P577": source.published}
        yield describe(
            reference,
            [
                (RDF.type, _term("wikibase", "Reference")),
                (_term("pr", source.url_property), iri(source.url or "") or text(source.url)),
                (_term("pr", "P1683"), text(source.quote, "en")),
                *(
                    (_term("pr", n), typed(midnight(day), "dateTime"))
                    for n, day in dates.items()
                    if day
                ),
            ],
        )


def _time_value(node: str, period: Period) -> str:
    facts: list[Fact] = [
        (RDF.type, _term("wikibase", "TimeValue")),
        (_term("wikibase", "timeValue"), typed(midnight(period), "dateTime")),
        (_term("wikibase", "timePrecision"), typed(PRECISIONS[period.precision], "integer")),
        (_term("wikibase", "timeTimezone"), typed(0, "integer")),
        (_term("wikibase", "timeCalendarModel"), _GREGORIAN),
    ]
    return describe(node, facts)

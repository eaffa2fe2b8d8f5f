"""An event's triples, from the accounts of all the mentions that report it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from kgpop import namespaces
from kgpop.accounts import Account, Known, Told
from kgpop.events import AGENT, PATIENT
from kgpop.graph.accounts import MAGNITUDE, SCALES
from kgpop.graph.entities import well_known_name
from kgpop.graph.novelty import comparison_triples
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
    number,
    period_facts,
    text,
)
from kgpop.merge.reconcile import best_period, settle
from kgpop.merge.sources import count_sources
from kgpop.ontology import EventClass, Ontology, Range
from kgpop.periods import Period

_NAME = re.compile(r"\s[A-ZÀ-Þ]|\d{4}")
_LONGEST_LABEL = 250


def fullest(accounts: Sequence[Account], ontologies: Mapping[str, Ontology]) -> Account:
    """The account that gives the event its class and actors."""
    if len(accounts) == 1:
        return accounts[0]
    counts = Counter(account.class_id for account in accounts)

    def merit(account: Account) -> tuple[float, ...]:
        ontology = ontologies[account.ontology]
        actors = [told for told in account.told if told.range == Range.ACTOR]
        lineage = ontology.lineage(account.class_id)
        support = sum(map(counts.__getitem__, lineage))  # an "attack" agrees with a "bombing"
        sides, coded = ({t.property for t in actors if t.code or not need} for need in (0, 1))
        return len(sides), len(coded), support, len(lineage), account.confidence or 0

    return max(accounts, key=merit)


def event_triples(
    accounts: Sequence[Account],
    ontologies: Mapping[str, Ontology],
    known: Sequence[Known] = (),
) -> str:
    """`accounts` are in order, and the first lends its IRI."""
    event, best, dated = accounts[0].event, fullest(accounts, ontologies), best_period(accounts)
    ontology, period = ontologies[best.ontology], dated.period if dated else None
    event_class = ontology.classes[best.class_id]
    class_term = f"<{event_class.iri}>"
    told, conflicts = settle(accounts, best)
    if len(accounts) > 1:
        taken = {ontology.properties[name].iri for name in event_class.properties}
        taken |= SCALES.keys() if MAGNITUDE in taken else set()
        told = [value for value in told if value.property in taken]
    facts: list[Fact] = []
    if event_class.dyadic:
        facts.append((RDFS.label, text(_dyadic_label(event_class, ontology, told), "en")))
    else:
        facts += _label_and_description(accounts, event_class, told, period)
        facts.append((WDT.P31, class_term if event_class.iri.startswith(namespaces.WD) else None))
    pairs = {f"{event[:-1]}-{n}>": p for n, p in enumerate(_pairs(event_class, ontology, told), 1)}
    confidences = [account.confidence for account in accounts if account.confidence is not None]
    documents = len({account.origin.document for account in accounts})
    facts += [
        (RDF.type, KG.Event),
        (RDF.type, class_term),
        (KG.class_, class_term),
        (KG.confidence, number(max(confidences, default=None), "decimal")),
        (KG.documents, number(documents)),
        (KG.sources, number(count_sources(accounts) if documents > 1 else 1)),
        *((PROV.wasDerivedFrom, account.mention) for account in accounts),
        *((KG.fullestMention, best.mention) for _ in accounts[1:2]),
        *(period_facts(period) if period else ()),
        (KG.dateSource, dated and text("text" if dated.is_stated else "publication")),
        *((f"<{value.property}>", value.term) for value in told),
        *((KG.involves, text(value.code)) for value in told),
        *((KG.conflict, f"<{name}>") for name in conflicts),
        *((OWL.sameAs, item) for item in {account.item for account in accounts}),
        *((KG.statement, statement) for statement in pairs),
    ]
    leads_on: list[Fact] = [(KG.mergedInto, event), (OWL.sameAs, event)]
    return "".join(
        [
            describe(event, facts),
            *(describe(node, [*_statement(class_term, *pair)]) for node, pair in pairs.items()),
            *(describe(account.event, leads_on) for account in accounts[1:]),
            comparison_triples(event, told, known) if known else "",
        ]
    )


def _statement(class_term: str, agent: Told, patient: Told) -> Iterator[Fact]:
    yield from ((RDF.type, RDF.Statement), (RDF.predicate, class_term))
    for link, side, told in ((RDF.subject, AGENT, agent), (RDF.object, PATIENT, patient)):
        yield link, told.term
        if told.is_linked and not well_known_name(told.term):  # a person's role and country change
            yield getattr(KG, f"{side}Role"), text(told.role)
            yield getattr(KG, f"{side}Code"), text(told.code)


def _sides(ontology: Ontology, told: Sequence[Told]) -> Iterator[list[Told]]:
    for side in (AGENT, PATIENT):
        yield [value for value in told if value.property == ontology.properties[side].iri]


def _pairs(known: EventClass, ontology: Ontology, told: Sequence[Told]) -> list[tuple[Told, Told]]:
    if not known.dyadic:
        return []
    agents, patients = ({value.term: value for value in side} for side in _sides(ontology, told))
    if known.symmetric and (not agents or not patients or agents.keys() & patients.keys()):
        return list(combinations((agents | patients).values(), 2))  # no sides, only parties
    return list(product(agents.values(), patients.values()))


def _dyadic_label(known: EventClass, ontology: Ontology, told: Sequence[Told]) -> str:
    agents, patients = (", ".join(v.label for v in side) or "?" for side in _sides(ontology, told))
    return _shortened(f"{agents} {'↔' if known.symmetric else '→'} {patients}: {known.label}")


def _label_and_description(
    accounts: Sequence[Account], known: EventClass, told: Sequence[Told], period: Period | None
) -> list[Fact]:
    place, country = (
        next((value.label for value in told if value.range == kind), None)
        for kind in (Range.PLACE, Range.COUNTRY)
    )
    year = None
    if period and period.earliest[0] == period.latest[0]:
        year = (
            str(period.earliest[0]) if period.earliest[0] > 0 else f"{1 - period.earliest[0]} BCE"
        )
    names = Counter(account.words for account in accounts if _is_name(account))
    made = " ".join(filter(None, (year, place or country, known.label)))
    where = ", ".join(dict.fromkeys(filter(None, (place, country))))
    description = " ".join(filter(None, (year, known.label, where and f"in {where}")))
    return [
        (RDFS.label, text(_shortened(names.most_common(1)[0][0] if names else made), "en")),
        (SCHEMA.description, text(_shortened(description), "en")),
    ]


def _is_name(account: Account) -> bool:
    is_capitalised = account.start > account.quote_start and account.words[0].isupper()
    return bool(_NAME.search(account.words)) or (is_capitalised and account.words.count(" ") > 1)


def _shortened(label: str) -> str:
    """Wikidata's limit; the whole words stay in the mention."""
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"

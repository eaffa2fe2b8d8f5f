"""A batch that a careful Wikidata editor could sign. What is in doubt is held back, with why."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pyoxigraph as ox

from kgpop.graph.novelty import CONFIRMED, CONFLICTING
from kgpop.graph.stored import Facts
from kgpop.graph.terms import KG, OWL, PROV, RDFS, WDT
from kgpop.handover import syntax
from kgpop.handover.caution import Caution
from kgpop.handover.evidence import (
    Stated,
    claims_of,
    item_id,
    truthy,
    wikidata_events,
)
from kgpop.namespaces import WDT as DIRECT
from kgpop.periods import Period

_DATES, _PLACES = ("P585", "P580"), ("P276", "P17")
_MOST_REFERENCES = 3
_WITH_ARTICLE = re.compile(
    r"United |Netherlands|Philippines|.*Republic|.*Islands|Bahamas|Gambia|Maldives"
)


class Held(NamedTuple):
    event: str
    label: str
    property: str
    """Empty where the whole event is held back."""
    reason: str


@dataclass(frozen=True, slots=True)
class Rules:
    min_confidence: float
    new_items: bool
    accepted: Collection[str]
    """IRIs of events that a person has reviewed."""


@dataclass
class Batch:
    statements: int = 0
    references: int = 0
    """For statements that the item has already."""
    items: int = 0
    held: list[Held] = field(default_factory=list)
    exported: set[str] = field(default_factory=set)
    """What to remember, once the batch is written."""

    @property
    def reasons(self) -> Counter[str]:
        return Counter(held.reason for held in self.held)


def commands(graph: ox.Store, rules: Rules, earlier: Container[str], batch: Batch) -> Iterator[str]:
    for event in wikidata_events(graph):
        yield from (
            "\t".join(line) + "\n" for line in _Proposal(event, rules, earlier, batch).lines()
        )


class _Proposal:
    def __init__(self, event: Facts, rules: Rules, earlier: Container[str], batch: Batch) -> None:
        self._event, self._rules, self._earlier, self._batch = event, rules, earlier, batch
        self._is_accepted = event.subject.value in rules.accepted
        self._caution = Caution(event)
        self._comparisons = {
            (c.text(KG.property), c.term(KG.value)): c for c in event.each(KG.comparison)
        }

    def lines(self) -> list[list[str]]:
        event = self._event
        if not event.term(KG.checkedAgainst):
            return self._hold("not compared with the graph: run `kgpop link --against`")
        if event.term(KG.maybeSameAs):
            return self._hold("the graph may have it, but which item is unsure")
        if not (known := event.term(OWL.sameAs)):
            return (
                self._new_item()
                if self._rules.new_items
                else self._hold("a new item: pass --new-items")
            )
        if not (item := item_id(known)):
            return self._hold("its item is not Wikidata's")
        lines = []
        for stated, columns, status in self._statements():
            key = " ".join([item, *columns[:2], stated.source.url or ""])
            if key in self._earlier:
                self._hold("exported before", stated.property)
            elif key not in self._batch.exported:
                self._batch.exported.add(key)
                self._batch.references += status == CONFIRMED
                self._batch.statements += status != CONFIRMED
                lines.append([item, *columns])
        return lines

    def _new_item(self) -> list[list[str]]:
        event, mentions = self._event, [m.value for m in self._event.all(PROV.wasDerivedFrom)]
        if any(mention in self._earlier for mention in mentions):
            return self._hold("exported before")
        if not self._is_accepted and int(event.text(KG.sources) or 1) < 2:
            return self._hold("a new item needs two independent sources, or --accept")
        held = len(self._batch.held)
        statements = list(self._statements())
        first = {stated.property: stated for stated, *_ in reversed(statements)}
        dated, placed = (
            next((first[p] for p in names if p in first), None) for names in (_DATES, _PLACES)
        )
        if not dated or not placed:
            del self._batch.held[held:]
            return self._hold(
                f"a new item needs a {'linked place' if dated else 'stated date'}, with a source"
            )
        codes = {first[p].claim.of(KG.value).text(KG.code) for p in _PLACES if p in first} - {None}
        if len(codes) > 1:
            del self._batch.held[held:]
            return self._hold("its place is not in its country")
        label, description = self._names(dated.value, placed)
        named = (
            s.claim.text(KG.text) or ""
            for s in claims_of(event)
            if not self._is_accepted and self._caution.may_accuse(s.claim)
        )
        if any(
            word in label.split() for words in named for word in words.split() if word.istitle()
        ):
            del self._batch.held[held:]
            return self._hold("its name may accuse or expose a person: needs --accept")
        self._batch.exported.update(mentions)
        self._batch.items += 1
        self._batch.statements += 1 + len(statements)
        return [
            ["CREATE"],
            ["LAST", "Len", syntax.quoted(label)],
            ["LAST", "Den", syntax.quoted(description)],
            ["LAST", "P31", item_id(event.term(WDT.P31)) or "", *self._reference(dated)],
            *(["LAST", *columns] for _, columns, _ in statements),
        ]

    def _names(self, period: Period, placed: Stated) -> tuple[str, str]:
        """As "2025 Izmir earthquake", a "2025 earthquake in Turkey"."""
        kind, place = self._event.of(WDT.P31).text(RDFS.label), placed.claim.of(KG.value)
        year, own = period.earliest[0], self._event.text(RDFS.label) or ""
        country = place.of(KG.country).text(RDFS.label) or place.text(RDFS.label) or ""
        is_named = any(m.text(KG.text) == own for m in self._event.each(PROV.wasDerivedFrom))
        label = (
            re.sub("^[Tt]he ", "", own) if is_named else f"{year} {place.text(RDFS.label)} {kind}"
        )
        description = f"{year} {kind} in {'the ' * bool(_WITH_ARTICLE.match(country))}{country}"
        return label[: syntax.LONGEST_LABEL], description[: syntax.LONGEST_LABEL]

    def _statements(self) -> Iterator[tuple[Stated, list[str], str | None]]:
        """Of the values that the event asserts, each with its best few sources."""
        alike: dict[tuple[str, object], list[Stated]] = defaultdict(list)
        for stated in claims_of(self._event):
            if (DIRECT + stated.property, truthy(stated)) in self._comparisons:
                alike[stated.property, stated.value].append(stated)
        dates = [(name, value.days) for name, value in alike if isinstance(value, Period)]
        for (name, given), claims in sorted(alike.items(), key=lambda pair: str(pair[0])):
            if isinstance(given, Period) and any(
                name == other and days != given.days and given.days[0] <= days[0] <= given.days[1]
                for other, days in dates
            ):
                continue  # the year in its name adds nothing to its day
            comparison = self._comparisons[DIRECT + name, truthy(claims[0])]
            status, value = comparison.text(KG.status), _value(claims[0])
            sourced = [
                c for c in claims if c.source.url and len(c.source.url) < syntax.LONGEST_TEXT / 3
            ]
            bar = 0 if self._is_accepted else self._rules.min_confidence
            whole = [
                c for c in sourced if self._is_accepted or not self._caution.may_be_of_a_part(c)
            ]
            sure = {c.source.url: c for c in whole if c.source.confidence >= bar}
            reason = self._objection(claims[0], comparison) or (
                "its value is not linked to an item"
                if value is None
                else "its document has no URL"
                if not sourced
                else "it may be true only of a part of the event: needs --accept"
                if not whole
                else "below --min-confidence"
                if not sure
                else None
            )
            if reason:
                self._hold(reason, name)
                continue
            # One statement has one bound and one as-of date: those of the latest report.
            latest = sorted(
                sure.values(), key=lambda c: (str(c.source.published), c.source.url), reverse=True
            )
            agreeing = [c for c in latest if c.bound == latest[0].bound][:_MOST_REFERENCES]
            qualifiers = [] if status == CONFIRMED else syntax.qualifiers(latest[0])
            for stated in agreeing:
                yield stated, [name, value or "", *qualifiers, *self._reference(stated)], status

    def _objection(self, stated: Stated, comparison: Facts) -> str | None:
        status = comparison.text(KG.status)
        if status == CONFLICTING:
            return "it conflicts with the graph"
        if not self._is_accepted and DIRECT + stated.property in (
            c.value for c in self._event.all(KG.conflict)
        ):
            return "the reports disagree: needs --accept"
        if not self._is_accepted and self._caution.may_accuse(stated.claim):
            return "it may name a person as perpetrator, victim or defendant: needs --accept"
        # QuickStatements would take these for other statements, and add them beside the graph's.
        if (
            status == CONFIRMED
            and isinstance(stated.value, Period)
            and stated.value.precision != "day"
        ):
            return "the graph's date may be more precise"
        return (
            "the graph's figure may have no such bound"
            if status == CONFIRMED and stated.bound
            else None
        )

    def _reference(self, stated: Stated) -> list[str]:
        return syntax.reference(
            stated.source, self._is_accepted or not self._caution.may_expose(stated)
        )

    def _hold(self, reason: str, name: str = "") -> list[list[str]]:
        label = self._event.text(RDFS.label) or ""
        self._batch.held.append(Held(self._event.subject.value, label, name, reason))
        return []


def _value(stated: Stated) -> str | None:
    if isinstance(stated.value, Period):
        return syntax.time(stated.value)
    if isinstance(stated.value, ox.Literal):
        is_number = stated.value.datatype.value.endswith(("integer", "decimal"))
        return syntax.quantity(stated.value.value) if is_number else None
    return item_id(stated.value)

"""Whether a target graph has an event already: by its name, or by its class, place and days."""

import re
from collections.abc import Iterator, Mapping, Sequence

from kgpop.accounts import Account, Known
from kgpop.gazetteer import HOMELANDS, countries_by_code, find_names
from kgpop.gazetteer.names import fold_name
from kgpop.graph.events import fullest
from kgpop.linking.target import YEAR, Entry, Target
from kgpop.merge.likeness import RECURRING
from kgpop.merge.profile import ELECTION
from kgpop.merge.reconcile import best_period
from kgpop.namespaces import WD
from kgpop.ontology import Ontology, Range
from kgpop.periods import Period

_TOKEN = re.compile(r"[^\s,;:()“”\"]+")
_LONGEST_NAME, _MOST_WORDINGS = 14, 20
_LATE, _LATE_RESULT, _EARLY = 3, 7, 1
"""Days by which news may follow an event, or an election, and by which it may lead it."""
_EDITION = re.compile(r"(?i)(?:\d+(?:st|nd|rd|th)?|first|second|third|fourth|fifth|sixth|[IVX]+) $")
_OPENERS = re.compile(r"^(?:The|An?|In|At|On|During|After|Before|Since|For|When|As)$")
_OF_A_BODY = re.compile(
    r"(?i)\b(?:(?<!russian )federation|association|club|university|trade union)\b"
)
_CONTESTS = (
    re.compile("presiden"),
    re.compile("legislative|parliament|congress|senate|assembly|federal"),
    re.compile("local|municipal|mayoral|council|regional|provincial|state election|gubernatorial"),
    re.compile("referendum|plebiscite"),
)


class Comparison:
    """Of one event with the target."""

    def __init__(
        self, accounts: Sequence[Account], ontologies: Mapping[str, Ontology], target: Target
    ) -> None:
        self._accounts, self._target = accounts, target
        best, self._dated = fullest(accounts, ontologies), best_period(accounts)
        ontology = ontologies[best.ontology]
        self._classes = [ontology.classes[name] for name in ontology.lineage(best.class_id)]
        self._told = [told for account in accounts for told in account.told]
        distinct = {account.words: account for account in reversed(accounts)}
        self._wordings = [
            w for a in list(distinct.values())[-_MOST_WORDINGS:] for w in _wordings(a)
        ]
        self._published = next((a.published for a in accounts if a.published), None)

    def result(self) -> Known:
        sure, maybe = self._by_name()
        if not sure and not maybe:
            sure, maybe = self._by_place()
        if len(sure) != 1:
            return Known(self._target.name, maybe=sorted(entry.iri for entry in (*sure, *maybe)))
        stated = {told.property for told in self._told} | _usual(sure[0])
        statements = {
            name: sorted(rows) for name, rows in sure[0].statements.items() if name in stated
        }
        return Known(self._target.name, sure[0].iri, statements)

    def _by_name(self) -> tuple[list[Entry], list[Entry]]:
        period, wordings = self._dated.period if self._dated else None, list(self._wordings)
        stated = set(range(period.earliest[0], period.latest[0] + 1)) if period else set()
        likely = stated or ({self._published.latest[0]} if self._published else set())
        for name, beside in self._wordings:  # editions are labelled by year
            if len(years := beside or likely) == 1 and not YEAR.search(name):
                wordings.append((f"{min(years)} {name}", years))
        items = self._target.named(name for name, _ in wordings)
        entries = self._target.entries({item for found in items.values() for item in found})
        for name, years in sorted(wordings, key=lambda wording: -len(wording[0])):
            named = [
                entries[item] for item in sorted(set(items[name])) if not entries[item].is_class
            ]
            fitting = [entry for entry in named if self._is_edition(entry, name, years, stated)]
            if len(fitting) > 1:
                fitting = [entry for entry in fitting if self._is_of_class(entry)] or fitting
            if len(fitting) > 1:
                fitting = [entry for entry in fitting if self._is_near(entry)] or fitting
            if fitting:
                return fitting, []
        return [], []

    def _is_edition(self, entry: Entry, name: str, beside: set[int], stated: set[int]) -> bool:
        if YEAR.search(name):
            return True
        if not entry.years:  # "the 2016 Tour de France" is not the race as such
            return not beside and (not name.isalpha() or self._is_of_class(entry))
        if years := beside or stated:
            return not years.isdisjoint(entry.years)
        if not YEAR.search(entry.words):
            return True
        # An alias without the year, as in "the Winter Olympics", means the latest.
        return self._published is not None and self._published.latest[0] in entry.years

    def _by_place(self) -> tuple[list[Entry], list[Entry]]:
        period = self._dated.period if self._dated else self._published
        if period is None:
            return [], []
        named = {year for _, years in self._wordings for year in years}
        is_another_year = named and period.earliest[0] not in named
        first, last = (Period.of(min(named)) if is_another_year else period).days
        if self._dated is None and not is_another_year:
            first, last = first - (_LATE_RESULT if self._is(ELECTION) else _LATE), last + _EARLY
        found = self._target.nearby([*self._countries(), *self._places()], first, last)
        entries = [e for e in self._target.entries(found).values() if self._is_of_class(e)]
        timely = [
            e for e in entries if any(p.days[0] <= last and first <= p.days[1] for p in e.starts)
        ]
        exact = [
            e
            for e in timely
            if any(p.precision == "day" and first <= p.days[0] <= last for p in e.starts)
        ]
        is_frequent = any(known.iri in RECURRING for known in self._classes)
        towns = {fold_name(t.label) for t in self._told if t.range == Range.PLACE} - {""}
        there = [
            e
            for e in exact
            if self._places() & e.places
            or towns & set(map(fold_name, e.places))
            or any(t in fold_name(e.words) for t in towns)
        ]
        national = [
            e for e in exact if not is_frequent and (self._is(ELECTION) or not (towns and e.places))
        ]
        sure = there or national
        is_vague = last - first > 31 and not self._is(ELECTION)
        if self._is(ELECTION) and all(_OF_A_BODY.search(a.quote) for a in self._accounts):
            return [], []
        return ([], timely) if is_vague or not sure else (sure, [])

    def _is(self, class_iri: str) -> bool:
        return any(known.iri == class_iri for known in self._classes)

    def _is_near(self, entry: Entry) -> bool:
        return bool(entry.countries & self._countries() or entry.places & self._places())

    def _is_of_class(self, entry: Entry) -> bool:
        """A graph may know less than we do, "election", but must not know otherwise."""
        ours = " ".join(
            [self._classes[0].label, *(account.words for account in self._accounts)]
        ).lower()
        mine, theirs = (
            {n for n, c in enumerate(_CONTESTS) if c.search(words)} for words in (ours, entry.words)
        )
        if self._is(ELECTION) and mine and theirs and mine.isdisjoint(theirs):
            return False
        iris = {known.iri for known in self._classes}
        if self._classes[0].iri in self._target.classes_of(entry) or iris & set(entry.types):
            return True
        heads = [self._classes[0].label, *[self._classes[-1].label] * self._is(ELECTION)]
        return any(re.search(rf"\b{re.escape(head.lower())}", entry.words) for head in heads)

    def _countries(self) -> set[str]:
        codes = {t.code for t in self._told if t.range in (Range.PLACE, Range.COUNTRY) and t.code}
        named = {name.entry.country for a in self._accounts[:1] for name in find_names(a.quote)}
        known = countries_by_code()
        wikidata = {
            WD + known[c].wikidata
            for c in codes or (named if len(named) == 1 else ())
            if c in known
        }
        wikidata |= {HOMELANDS[item] for item in wikidata & HOMELANDS.keys()}
        return wikidata | {
            t.term[1:-1] for t in self._told if t.range == Range.COUNTRY and t.is_linked and t.term
        }

    def _places(self) -> set[str]:
        linked = {
            t.term[1:-1] for t in self._told if t.range == Range.PLACE and t.is_linked and t.term
        }
        return linked - self._countries()


def _usual(entry: Entry) -> set[str]:
    """A later report of the event may state any of these."""
    return {
        name
        for name, rows in entry.statements.items()
        if len(rows) <= 50 and "#" not in name and "schema.org" not in name
    }


def _wordings(account: Account) -> Iterator[tuple[str, set[int]]]:
    """Runs of words that take in the mention's own names, each with any year right beside it."""
    quote, at = account.quote, account.start - account.quote_start
    end, tokens = at + len(account.words), list(_TOKEN.finditer(account.quote))
    inside = [n for n, token in enumerate(tokens) if token.start() < end and token.end() > at]
    marked = [
        n
        for n in inside
        if not tokens[n][0].islower()
        and not _OPENERS.match(tokens[n][0])
        and not YEAR.fullmatch(tokens[n][0])
    ]
    needed = marked or inside[-1:]
    if not needed:
        return
    for first in range(max(0, needed[-1] - _LONGEST_NAME + 1), needed[0] + 1):
        before = quote[: tokens[first].start()]
        if tokens[first][0].islower() and first != inside[0]:
            continue
        for last in range(needed[-1], min(len(tokens), first + _LONGEST_NAME)):
            written = quote[tokens[first].start() : tokens[last].end()]
            beside = f"{before[-6:]} {quote[tokens[last].end() :][:9]} {account.words}"
            is_common = written.islower() and not YEAR.search(written)
            is_one_of_a_series = _EDITION.search(before) and not YEAR.search(before[-6:])
            if (last < inside[-1] and not marked) or is_common or is_one_of_a_series:
                continue
            closing = written + ")" * (written.count("(") - written.count(")"))
            for name in {closing, re.sub(r"(?:['’]s|[.!?])$", "", closing)}:
                if 2 * len(name) >= len(account.words):
                    yield " ".join(name.split()), set(map(int, YEAR.findall(beside)))

"""What an event states where its reports differ."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kgpop.accounts import Account, Told
from kgpop.gazetteer.names import fold_name
from kgpop.namespaces import WDT
from kgpop.ontology import Range
from kgpop.periods import Period

ONE_ANSWER = {WDT + p for p in ("P1346", "P991", "P8031", "P137", "P541")}
"""Winner, successful candidate, perpetrator, operator and office: another is a contradiction."""
_LOWER_BOUNDS = ("at least", "more than")

_Said = tuple[Account, Told]


class Settled(NamedTuple):
    told: list[Told]
    conflicts: list[str]
    """Properties on which the reports disagree."""


def settle(accounts: Sequence[Account], actors_from: Account) -> Settled:
    """`accounts` are in order. Actors come from one of them, or each wording would be a pair."""
    if len(accounts) == 1:
        return Settled(accounts[0].told, [])
    by_property: dict[str, list[_Said]] = defaultdict(list)
    for account in accounts:
        for told in account.told:
            if told.range != Range.ACTOR or account is actors_from:
                by_property[told.property].append((account, told))
    settled = Settled([], [])
    for name, said in by_property.items():
        kind = said[0][1].range
        choose = (
            _figure
            if kind in (Range.COUNT, Range.NUMBER)
            else _date
            if kind == Range.DATE
            else _things
        )
        chosen, disputed = choose(said)
        settled.told.extend(chosen)
        settled.conflicts.extend([name] * disputed)
    return settled


def best_period(accounts: Sequence[Account]) -> Account | None:
    """The narrowest that a text states; or else the first day on which it was in the news."""
    dated = [(a.period.days, a) for a in accounts if a.period]
    return min(
        dated, key=lambda p: (not p[1].is_stated, p[0][1] - p[0][0], p[0]), default=(0, None)
    )[1]


def _figure(said: list[_Said]) -> tuple[list[Told], bool]:
    """A count that only rises from day to day is a toll, and its latest value stands."""
    days: dict[Period | None, dict[str, Told]] = defaultdict(dict)
    for account, told in said:  # an article's parts and wholes are no rival reports
        own = days[account.published].setdefault(account.origin.document, told)
        if (told.number or 0) > (own.number or 0):
            days[account.published][account.origin.document] = told
    ordered = [
        t for day in days.values() for t in sorted(day.values(), key=lambda t: t.number or 0)
    ]
    figures = [told.number or 0 for told in ordered]
    if len(set(figures)) == 1:
        return ordered[-1:], False
    is_rising = ordered[0].range == Range.COUNT and figures == sorted(figures)
    last = list(list(days.values())[-1].values())
    settled_last_day = all(t.number == figures[-1] or t.bound in _LOWER_BOUNDS for t in last)
    if is_rising:
        return ordered[-1:], not settled_last_day
    return [max(reversed(ordered), key=lambda told: figures.count(told.number or 0))], True


def _date(said: list[_Said]) -> tuple[list[Told], bool]:
    spans = [(told.period.days, told) for _, told in said if told.period]
    if not spans:
        return [], False
    counts = [days for days, _ in spans]
    best = min(spans, key=lambda pair: (pair[0][1] - pair[0][0], -counts.count(pair[0]), pair[0]))
    return [best[1]], any(last < best[0][0] or best[0][1] < first for first, last in counts)


def _things(said: list[_Said]) -> tuple[list[Told], bool]:
    """One for each name, linked if any report's is. "Sandu" adds nothing to "Maia Sandu"."""
    distinct: dict[frozenset[str], Told] = {}
    for _, told in sorted(said, key=lambda pair: not pair[1].is_linked):
        distinct.setdefault(frozenset(fold_name(told.label).split()), told)
    kept = [
        t for words, t in distinct.items() if t.is_linked or not any(words < o for o in distinct)
    ]
    answers: dict[str, set[str]] = defaultdict(set)
    for account, told in said if said[0][1].property in ONE_ANSWER else ():
        if not told.label.islower():  # "gunmen" contradicts no name
            answers[account.mention].update((told.term or "", *fold_name(told.label).split()))
    first, *others = [*answers.values()] or [set()]
    return kept, any(first.isdisjoint(other) for other in others)

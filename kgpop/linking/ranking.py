"""Which candidate a name means, if any. A wrong link is worse than none."""

import math
import re
from collections.abc import Collection, Sequence
from functools import cached_property

from kgpop.events import Span, Value
from kgpop.gazetteer import INTERNATIONAL, Kind, countries_by_code, find_names
from kgpop.gazetteer.names import fold_name
from kgpop.linking.items import EVENT, PERSON, PLACE, Candidate, Item
from kgpop.ontology import Range
from kgpop.periods import Period
from kgpop.resolve.context import Context

_CAPITALISED = re.compile(r"[A-ZÀ-Þ][\w-]{2,}")
_QUALIFIER = re.compile(
    r"(?:,|,? in(?: the)?(?: [a-z-]+ern| central)?) ([A-ZÀ-Þ][\w.-]*(?: [A-ZÀ-Þ][\w.-]*){0,2})"
)
_NEAR = 60
_SURE = 0.6
"""The share of the likelihood that the best must have, beside its rivals and "none of them"."""


class Ranker:
    """For one document."""

    def __init__(self, context: Context) -> None:
        self._context = context
        published = Period.parse(context.document.date or "")
        self._year = published.latest[0] if published else None

    @cached_property
    def _capitalised(self) -> set[str]:
        return set(_CAPITALISED.findall(self._context.text))

    def best(
        self,
        name: str,
        value: Value,
        kind: Range,
        is_personal: bool,
        found: Sequence[Candidate],
        within: Collection[str],
    ) -> Item | None:
        """`within` are the countries in which the event is said to be."""
        scores: dict[Item, float] = {}
        qualifier, country = self._qualifier(name, value)
        for written, item in found:
            if kind is Range.PLACE and within and item.country not in (None, *within):
                continue
            if _fits(item, kind, is_personal) and (not country or item.country in (None, country)):
                score = _by_name(name, written, item) + self._by_context(
                    item, name, value, qualifier
                )
                scores[item] = max(score, scores.get(item, score))
        best = max(scores, key=lambda item: (scores[item], item.iri), default=None)
        total = 1 + sum(map(math.exp, scores.values()))
        return best if best and math.exp(scores[best]) >= _SURE * total else None

    def _qualifier(self, name: str, value: Value) -> tuple[str, str | None]:
        """The "Texas" of "Paris, Texas", and its country if it is a state or one itself."""
        text, span = self._context.text, value.span
        at = text.find(name, span.start, span.end)
        follows = _QUALIFIER.match(text, at + len(name)) if at >= 0 else None
        if not follows or text.startswith((", and", " and ", " or "), follows.end()):
            return "", None
        wide = Span(follows[1], *follows.span(1))
        entries = (
            n.entry
            for n in self._context.names_in(wide)
            if n.start == wide.start and n.end >= min(wide.end - 1, span.end)
        )
        entry = next((e for e in entries if e.is_state or e.kind is Kind.COUNTRY), None)
        if entry is None and wide.start > span.end:
            return "", None
        return follows[1].rstrip("."), entry.country if entry else None

    def _by_context(self, item: Item, name: str, value: Value, qualifier: str) -> float:
        named, score = self._context.countries, 3 * item.popularity
        if item.country:
            # The name alone may be why the gazetteer counted its country.
            own = sum(n.entry.country == item.country for n in self._context.names_in(value.span))
            towns = (
                n.entry for n in self._context.names_in(value.span) if n.end - n.start == len(name)
            )
            is_elsewhere = item.kind == PLACE and any(
                e.kind is Kind.PLACE and e.country != item.country and named[e.country] > 1
                for e in towns
            )
            if is_elsewhere or value.country not in (None, INTERNATIONAL, item.country):
                score -= 3
            elif named[item.country] > own or value.country == item.country:
                score += 1
            elif named.total() > own:
                near = Span("", max(0, value.span.start - _NEAR), value.span.end + _NEAR)
                is_by_state = any(n.entry.is_state for n in self._context.names_in(near))
                score -= (16 if is_by_state else 2) * (1 - item.popularity)
        described = set(_CAPITALISED.findall(item.description)) - set(name.split())
        country = countries_by_code().get(item.country or "")
        described -= (
            {word for n in (country.name, *country.demonyms) for word in n.split()}
            if country
            else set()
        )
        score += min(2, len(described & self._capitalised))
        if qualifier and item.kind == PLACE and item.description:
            is_state = all(name.entry.kind is not Kind.COUNTRY for name in find_names(qualifier))
            score += 2 if qualifier in item.description else -5 * is_state
        if self._year and item.began and item.began > self._year + (item.kind == EVENT) * 8:
            score -= 6
        if self._year and item.ended and item.ended < self._year - 1 and item.kind != EVENT:
            score -= 1.5
        return score


def _fits(item: Item, kind: Range, is_personal: bool) -> bool:
    if is_personal:
        return item.kind in (PERSON, None)
    if kind in (Range.PLACE, Range.COUNTRY):
        return item.kind not in (PERSON, EVENT)
    if kind is Range.ACTOR and item.kind == PLACE:  # "Moscow said" is not about the city
        country = countries_by_code().get(item.country or "")
        return item.country is None or (country is not None and country.name == item.label)
    return kind is not Range.ACTOR or item.kind != EVENT


def _by_name(name: str, written: str, item: Item) -> float:
    words = len(name.split())
    score = 1.0 if fold_name(name) == fold_name(item.label) else -1.0
    score += 1.5 * (words > 1) - 1.5 * (words == 1 and item.kind == PERSON and " " in item.label)
    is_acronym, was_acronym = (len(n) < 6 and n.isupper() for n in (name, written))
    score += 1.5 * (is_acronym and name == written and len(name) > 3)
    is_other_case = (
        is_acronym != was_acronym and len(name) < 6
    ) or name.islower() != written.islower()
    return score - 4 * is_other_case

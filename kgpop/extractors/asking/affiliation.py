"""The country, company or other group that an actor belongs to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from kgpop.events import Document, Mention, Span, Value
from kgpop.extractors.asking.codebook import Codebook
from kgpop.extractors.asking.geocoder import Geocoder
from kgpop.extractors.asking.judge import Judge
from kgpop.extractors.asking.spans import occurrences, proper_names
from kgpop.gazetteer import countries_by_code
from kgpop.ontology import Range
from kgpop.resolve.context import Context
from kgpop.resolve.entities import resolve_actor

# Only these words count as the head of the phrase: "anti-rebel police" are no rebels.
_REBELS = re.compile(
    r"(?i)(?<![\w-])(?:rebel|insurgent|guerr?illa|separatist|militant)"
    r"(?:s| (?:group|force|fighter|leader|commander|movement|faction|unit)s?)?"
    r"(?: (?:in|of|from) .*)?$"
)
_PLACE_BEFORE = re.compile(r"(?i)\b(?:in|at|near|from|of|outside) $")


@dataclass(frozen=True)
class Affiliation:
    codebook: Codebook
    judge: Judge | None
    groups: str | Sequence[str]
    """A category such as "companies", or its members. Countries are always looked for."""
    votes_on_countries: bool
    geocoder: Geocoder | None

    def __call__(self, sentence: str, mentions: Sequence[Mention]) -> list[Mention]:
        context = Context(Document("", sentence))
        named = cache(lambda: self._named(sentence))

        def affiliate(value: Value, mention: Mention) -> Value:
            if _REBELS.search(value.span.text):
                value = replace(value, role="REB")
            if not resolve_actor(value, mention, context, predicted=True).country:
                value = replace(value, country=self._country(value.span, context))
            return replace(value, affiliation=self._choose(sentence, value.span, named(), True))

        affiliated = []
        for mention in mentions:
            properties = self.codebook.properties(mention.event_class)
            actors = {p.id for p in properties if p.range is Range.ACTOR}
            values = (affiliate(v, mention) if v.property in actors else v for v in mention.values)
            affiliated.append(replace(mention, values=tuple(values)))
        return affiliated

    def _named(self, sentence: str) -> dict[Span, str]:
        if isinstance(self.groups, str):
            members = self.judge.members(sentence, self.groups) if self.judge else []
            return {span: span.text for span in members}
        return {
            span: name
            for name in self.groups
            for span in occurrences(sentence, name)
            if not span.text.islower() or name.islower()  # a shell is not Shell
        }

    def _country(self, actor: Span, context: Context) -> str | None:
        sentence, known = context.text, countries_by_code()
        places = {Span.of(sentence, n.start, n.end): n.entry.country for n in context.names}
        if not self.votes_on_countries:
            places = {}
        for name in proper_names(sentence) if self.geocoder else ():
            is_place = _PLACE_BEFORE.search(sentence, 0, name.start) and not context.names_in(name)
            if self.geocoder and is_place and (code := self.geocoder.country(name.text)):
                places[name] = code
        codes = {known[code].name: code for code in places.values() if code in known}
        named = {span: known[code].name for span, code in places.items() if code in known}
        # A name within the actor that the resolver passed over, "Iran-backed", settles nothing.
        return codes.get(self._choose(sentence, actor, named, False) or "")

    def _choose(
        self, sentence: str, actor: Span, named: Mapping[Span, str], by_name: bool
    ) -> str | None:
        inside = sorted(filter(actor.overlap, named), key=lambda span: -len(span.text))
        if inside and by_name:
            return named[inside[0]]
        if self.judge is None:
            return None
        shares = {
            name: self.judge.belongs(sentence, actor, name)
            for name in dict.fromkeys(named.values())
        }
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best and shares[best] > 0.5 else None

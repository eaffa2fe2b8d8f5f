"""Swaps the countries of a text along with their labels, so that small states are learned too."""

import random
import re
from bisect import bisect_right
from dataclasses import replace
from functools import cache
from itertools import accumulate

from kgpop.events import Labelled, Span, Value
from kgpop.gazetteer import Kind, Name, countries, find_names
from kgpop.gazetteer.tables import Country

_NAMED = re.compile(r"(?<!\S)[A-ZÀ-Þ]\S*$")
_INVENTED = 0.06
_SYLLABLES = ("bel", "dor", "ka", "lun", "mar", "ne", "os", "pra", "qui", "ros", "tal", "vek", "zu")


def swap_countries(text: Labelled, rng: random.Random) -> Labelled:
    names = find_names(text.document.text)
    # A country that is also told by a town or a group would contradict itself once swapped.
    fixed = {name.entry.country for name in names if not _swappable(name, text)}
    # So would one with a named person or body: "Obama" must keep meaning the United States.
    ends = {name.end for name in names}
    fixed |= {
        value.country
        for mention in text.mentions
        for value in mention.values
        if value.country and value.span.end not in ends and _NAMED.search(value.span.text)
    }
    codes = sorted({name.entry.country for name in names} - fixed)
    others = [
        state
        for state in rng.sample(_states(), min(len(codes), len(_states())))
        if state.code not in fixed
    ]
    swaps = {
        code: _invented(rng) if rng.random() < _INVENTED else other
        for code, other in zip(codes, others, strict=False)
    }
    edits = [
        (name, _wording(name, swaps[name.entry.country]))
        for name in names
        if name.entry.country in swaps
    ]
    if not edits:
        return text

    original, pieces, position = text.document.text, [], 0
    for name, wording in edits:
        pieces += [original[position : name.start], wording]
        position = name.end
    swapped = "".join(pieces) + original[position:]
    edited = [name.end for name, _ in edits]
    shifts = [0, *accumulate(len(wording) - (name.end - name.start) for name, wording in edits)]

    def moved(span: Span) -> Span:
        return Span.of(
            swapped, *(n + shifts[bisect_right(edited, n)] for n in (span.start, span.end))
        )

    def relabelled(value: Value) -> Value:
        country = swaps[value.country].code if value.country in swaps else value.country
        return replace(value, span=moved(value.span), country=country or None)

    mentions = tuple(
        replace(mention, span=moved(mention.span), values=tuple(map(relabelled, mention.values)))
        for mention in text.mentions
    )
    return replace(text, document=replace(text.document, text=swapped), mentions=mentions)


def _swappable(name: Name, text: Labelled) -> bool:
    spans = [s for m in text.mentions for s in (m.span, *(value.span for value in m.values))]
    cut = any(name.start < edge < name.end for span in spans for edge in (span.start, span.end))
    return name.entry.kind in (Kind.COUNTRY, Kind.DEMONYM) and not cut


@cache
def _states() -> list[Country]:
    """States whose name and demonym mean them alone."""
    return [
        state
        for state in countries()
        if state.kind == "state"
        and state.demonyms
        and all(
            [name.entry.country for name in find_names(words)] == [state.code]
            for words in (state.name, state.demonyms[0])
        )
    ]


def _invented(rng: random.Random) -> Country:
    """A state that does not exist has no code: unknown must stay unknown."""
    name = "".join(rng.sample(_SYLLABLES, 2)).title() + rng.choice(("ia", "via", "nia", "ra"))
    return Country("", "", "state", name, (), (name + "n",), "", "")


def _wording(name: Name, country: Country) -> str:
    return country.name if name.entry.kind is Kind.COUNTRY else country.demonyms[0]

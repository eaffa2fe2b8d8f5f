"""Finds the words in a text that tell a country."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from kgpop.gazetteer.names import WORD, fold
from kgpop.gazetteer.tables import (
    HOMELANDS,
    INTERNATIONAL,
    Entry,
    Kind,
    countries,
    countries_by_code,
    index,
    organisations,
)

__all__ = [
    "HOMELANDS",
    "INTERNATIONAL",
    "Entry",
    "Kind",
    "Name",
    "countries",
    "countries_by_code",
    "find_names",
    "organisations",
]

_BETWEEN_WORDS = re.compile(r"[\s\-‐‑–'’.]+")
_CONTEXT, _REMEMBERED_LENGTH = 300, 600
# Words that tell the country from the American state when no town of either is named.
_SIGNS = {
    ("georgia", "USA"): re.compile(
        r"(?i:\b(?:governor|gov\.|county|sheriff|senator|senate|sen\.|rep\.|republicans?|"
        r"democrats?|congress\w*|district attorney|grand jury|state of georgia|"
        r"georgia(?:['’]s)? (?:state|secretary of state|bureau)|"
        r"georgia,\s+(?:the )?(?:united states|u\.?s\b)))"
        r"|\bin [A-Z]\w+(?: [A-Z]\w+)?, Georgia\b(?! and|, [A-Z])"
    ),
    ("georgia", "GEO"): re.compile(r"\b(?:Russia|Georgian|NATO|(?i:prime minister|parliament))"),
}


@dataclass(frozen=True, slots=True)
class Name:
    start: int
    end: int
    entry: Entry


@dataclass(frozen=True, slots=True)
class _Match:
    start: int
    end: int
    key: str
    meanings: tuple[Entry, ...]


def find_names(text: str) -> list[Name]:
    """The longest known names in `text`, in order, each with the meaning its neighbours suggest."""
    return list(_remembered(text)) if len(text) < _REMEMBERED_LENGTH else _find_names(text)


@lru_cache(maxsize=1 << 14)
def _remembered(text: str) -> tuple[Name, ...]:
    """Tagging, resolving and merging each ask about the same sentences."""
    return tuple(_find_names(text))


def _find_names(text: str) -> list[Name]:
    matches = list(_matches(text))
    names = [
        Name(match.start, match.end, _choose(match, matches[max(0, n - 8) : n + 9], text))
        for n, match in enumerate(matches)
        if match.meanings[0].country  # "Latin America" is listed only to hide "America"
    ]
    for n, (town, state) in enumerate(pairwise(names)):
        is_town = town.entry.kind in (Kind.PLACE, Kind.LANDMARK) and not town.entry.is_state
        if is_town and state.entry.is_state and text[town.end : state.start] == ", ":
            names[n] = Name(town.start, town.end, Entry(Kind.PLACE, state.entry.country))
    return names


def _matches(text: str) -> Iterator[_Match]:
    entries = index()
    caseless = text.islower()
    words = list(WORD.finditer(text))
    resume = 0
    for first, word in enumerate(words):
        written = word[0]
        if first < resume or (written[0].islower() and not caseless and written != "al"):
            continue
        best = None
        acronym = written.replace(".", "")
        if caseless and acronym != written:
            acronym = acronym.upper()
        if acronym.isupper() and entries.get(acronym):
            best, resume = _Match(*word.span(), acronym, entries[acronym]), first + 1
        key, last = fold(written), first
        while (meanings := entries.get(key)) is not None:
            if meanings:
                best, resume = _Match(word.start(), words[last].end(), key, meanings), last + 1
            last += 1
            if last == len(words):
                break
            if not _BETWEEN_WORDS.fullmatch(text, words[last - 1].end(), words[last].start()):
                break
            key = f"{key} {fold(words[last][0])}"
        if best:
            yield best


def _choose(match: _Match, neighbours: list[_Match], text: str) -> Entry:
    if len(match.meanings) == 1:
        return match.meanings[0]
    around = text[max(0, match.start - _CONTEXT) : match.end + _CONTEXT]
    others = [other for other in neighbours if other.key != match.key]
    # In "Hyderabad, Pakistan" each name may have meanings, but they share only one.
    beside = [
        meaning
        for other in others
        if text[min(match.end, other.end) : max(match.start, other.start)][:3] == ", "
        for meaning in other.meanings
    ]

    def support(entry: Entry) -> float:

        def agreeing(entries: Iterable[Entry]) -> int:
            # "The US sanctions Georgia" names the US, yet only a town or state puts Georgia in it.
            local = (o for o in entries if not entry.is_state or o.is_state or o.kind is Kind.PLACE)
            return sum(other.country == entry.country for other in local)

        signs = _SIGNS.get((match.key, entry.country))
        signed = bool(signs and signs.search(around))
        return 3 * agreeing(beside) + 1.5 * signed + agreeing(other.meanings[0] for other in others)

    return max(match.meanings, key=support)

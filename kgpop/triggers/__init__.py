"""Trigger words for each class, and finding them in a sentence by their stems."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kgpop.events import Span
from kgpop.triggers.entries import Entry
from kgpop.triggers.words import LITTLE_WORDS, WORD, inflections, stem, stems

__all__ = ["Entry", "Lexicon", "Match"]

# "Recalled its new ambassador" matches "recall ambassador".
_MOST_BETWEEN = 2


@dataclass(frozen=True, slots=True)
class Match:
    event_class: str
    span: Span
    is_synonym: bool


class Lexicon:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self._never = {name: _keys(entry.never) for name, entry in entries.items()}
        self._by_first: dict[str, list[tuple[str, bool, tuple[str, ...]]]] = defaultdict(list)
        for name, entry in entries.items():
            for is_synonym, phrases in ((False, entry.triggers), (True, entry.synonyms)):
                for first, *rest in sorted(_keys(phrases), key=lambda key: (-len(key), key)):
                    self._by_first[first].append((name, is_synonym, tuple(rest)))

    def forbids(self, event_class: str, sentence: str, word: Span) -> bool:
        if not self._never[event_class]:
            return False
        at = len(WORD.findall(sentence, 0, word.start))
        return self._is_forbidden(event_class, list(stems(sentence)), at, at)

    def matches(self, sentence: str) -> Iterator[Match]:
        """In order. A class's matches do not overlap; those of different classes may."""
        words = list(WORD.finditer(sentence))
        found = [stem(word[0]) for word in words]
        taken: dict[str, int] = {}
        for first, word in enumerate(words):
            for name, is_synonym, rest in self._by_first.get(found[first], ()):
                last = _last_of(rest, found, first, not is_synonym)
                if last is not None and taken.get(name, -1) < first:
                    span, taken[name] = Span.of(sentence, word.start(), words[last].end()), last
                    if not self._is_forbidden(name, found, first, last):
                        yield Match(name, span, is_synonym)

    def _is_forbidden(self, name: str, found: list[str], first: int, last: int) -> bool:
        """ "Air strike" rules out the "strike" within it."""
        return any(
            tuple(found[start : start + len(key)]) == key
            for key in self._never[name]
            for start in range(max(0, first - len(key) + 1), last + 1)
        )


def _keys(phrases: tuple[str, ...]) -> set[tuple[str, ...]]:
    return {key for phrase in phrases for form in inflections(phrase) if (key := stems(form))}


def _last_of(rest: tuple[str, ...], found: list[str], at: int, gaps: bool) -> int | None:
    for wanted in rest:
        reach = _MOST_BETWEEN if gaps and wanted not in LITTLE_WORDS else 0
        following = found[at + 1 : at + 2 + reach]
        if wanted not in following:
            return None
        at += 1 + following.index(wanted)
    return at

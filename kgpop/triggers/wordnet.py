"""WordNet's verbs and event nouns: a word's other forms, and its synonyms in the sense meant."""

import gzip
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

# A word stands for a sense only if that is among its first two: "get" does not mean "arrest".
_USUAL_RANKS = 2
_NEARLY_AS_LIKELY = 0.75


class _Sense(NamedTuple):
    part: str
    words: list[tuple[str, int]]
    """With the rank of this sense among each word's."""
    narrower: list[int]
    related: list[int]
    derived: list[tuple[int, ...]]
    """From one of its words to another sense and one of that sense's words."""


@cache
def _table() -> tuple[list[list[str]], dict[str, list[tuple[int, int]]]]:
    packed = Path(__file__).with_name("wordnet.tsv.gz").read_bytes()
    rows = [line.split("\t") for line in gzip.decompress(packed).decode().splitlines()]
    senses = defaultdict(list)
    for number, row in enumerate(rows):
        for word, rank in _words(row[1]):
            senses[word].append((number, rank))
    return rows, dict(senses)


def _words(cell: str) -> list[tuple[str, int]]:
    pairs = (entry.rpartition(":") for entry in cell.split())
    return [(word.replace("_", " "), int(rank)) for word, _, rank in pairs]


@cache
def _sense(number: int) -> _Sense:
    part, words, narrower, related, derived = _table()[0][number]
    return _Sense(
        part,
        _words(words),
        list(map(int, narrower.split())),
        list(map(int, related.split())),
        [tuple(map(int, link.split(":"))) for link in derived.split()],
    )


def _senses(word: str) -> list[tuple[int, int]]:
    return _table()[1].get(word, [])


def _near(numbers: Iterable[int]) -> set[int]:
    return {
        other
        for sense in map(_sense, numbers)
        for other in (*sense.narrower, *sense.related, *(link[1] for link in sense.derived))
    }


def is_verb(word: str) -> bool:
    return any(_sense(number).part == "v" for number, _ in _senses(word))


def other_forms(word: str) -> list[str]:
    """A verb's nouns and a noun's verbs: "explode" and "explosion"."""
    senses = (_sense(number) for number, _ in _senses(word))
    return list(
        dict.fromkeys(
            _sense(other).words[theirs][0]
            for sense in senses
            for own, other, theirs in sense.derived
            if sense.words[own][0] == word
        )
    )


def synonyms(word: str, hints: Iterable[str]) -> Iterator[str]:
    """Of the senses of `word` that lie nearest to those of `hints`, and of narrower ones."""
    hinted = {number for hint in hints for number, _ in _senses(hint)}

    def support(number: int, rank: int) -> float:
        near = _near([number])
        linked = min(2, len(near & hinted)) + min(2, len(_near(near) & hinted)) / 2
        return 2 * (number in hinted) + linked + 1.5 / (1 + rank)

    scores = {number: support(number, rank) for number, rank in _senses(word)}
    meant = [n for n, score in scores.items() if score >= _NEARLY_AS_LIKELY * max(scores.values())]
    meant += [link[1] for number in meant for link in _sense(number).derived]
    meant += [narrower for number in meant for narrower in _sense(number).narrower]
    return (other for n in meant for other, rank in _sense(n).words if rank < _USUAL_RANKS)

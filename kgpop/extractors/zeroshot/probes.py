"""How much a word in its sentence is like a class, to the tagger's encoder."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from kgpop.events import Span
from kgpop.extractors.tagger.model import allowed_cores
from kgpop.extractors.tagger.windows import Floats
from kgpop.extractors.zeroshot.heads import Heads
from kgpop.ontology import EventClass
from kgpop.triggers import Lexicon, wordnet
from kgpop.triggers.entries import seeds_of
from kgpop.triggers.words import conjugate, starts_with_its_verb

LEAST_LIKENESS = 0.3
"""A synonym that is less like its class is in another sense, and is worth no question."""
_AS_VERB = (
    ("Officials said that the group ", "VBD", " two people on Monday."),
    ("The government ", "VBD", " the rebels."),
    ("Three men were ", "VBN", " in the capital."),
)
_AS_NOUN = ("The ", " took place in the capital on Monday.")


class Probes:
    """Each class's own words, encoded in a few plain sentences and in its examples."""

    def __init__(self, classes: Sequence[EventClass], lexicon: Lexicon, heads: Heads) -> None:
        self._names = [known.id for known in classes]
        with ThreadPoolExecutor(allowed_cores()) as pool:
            groups = list(pool.map(lambda known: list(_directions(known, lexicon, heads)), classes))
        self._directions = np.stack([direction for group in groups for direction in group])
        self._starts = np.cumsum([0, *map(len, groups[:-1])])

    def likeness(self, direction: Floats) -> dict[str, float]:
        nearest = np.maximum.reduceat(self._directions @ direction, self._starts)
        return dict(zip(self._names, nearest.tolist(), strict=True))


def _directions(known: EventClass, lexicon: Lexicon, heads: Heads) -> Iterator[Floats]:
    for sentence, span in _uses(known, lexicon):
        for encoded in heads.encode(sentence):
            if span is None:
                yield encoded.direction(1 + int(encoded.anchor_chances[1:-1].argmax()))
            elif tokens := encoded.tokens(span):
                yield encoded.direction(encoded.window.anchor(tokens, True))


def _uses(known: EventClass, lexicon: Lexicon) -> Iterator[tuple[str, Span | None]]:
    entry = lexicon.entries[known.id]
    for word in dict.fromkeys((*seeds_of(known), *entry.triggers) or (entry.verb,)):
        is_verb = wordnet.is_verb(word) or starts_with_its_verb(word)
        frames = [(a, conjugate(word, tag), b) for a, tag, b in _AS_VERB if is_verb]
        for before, form, after in (*frames, (_AS_NOUN[0], word, _AS_NOUN[1])):
            yield before + form + after, Span(form, len(before), len(before + form))
    for example in known.examples:
        matches = (m.span for m in lexicon.matches(example) if m.event_class == known.id)
        yield example, next(matches, None)

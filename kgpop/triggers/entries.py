"""The words that may report a class, made from its name, keywords and definition."""

from collections.abc import Iterable
from dataclasses import dataclass

from kgpop.events import AGENT, PATIENT
from kgpop.ontology import EventClass
from kgpop.triggers import wordnet
from kgpop.triggers.words import (
    LITTLE_WORDS,
    WORD,
    as_words,
    lemma,
    starts_with_its_verb,
    stem,
    stems,
    verbs_in,
)


@dataclass(frozen=True, slots=True)
class Entry:
    verb: str
    """Makes the questions "Who Xs?" and "Who is Xed?"."""
    triggers: tuple[str, ...]
    synonyms: tuple[str, ...] = ()
    never: tuple[str, ...] = ()


def seeds_of(event_class: EventClass) -> list[str]:
    phrases = map(as_words, (event_class.label, *event_class.keywords))
    return list(dict.fromkeys(filter(None, phrases)))


def make_entry(verb: str, triggers: Iterable[str], synonyms: Iterable[str]) -> Entry:
    """One word for each stem."""
    seen: set[tuple[str, ...]] = set()

    def fresh(phrases: Iterable[str]) -> tuple[str, ...]:
        kept = []
        for phrase in phrases:
            if stems(phrase) not in seen and not LITTLE_WORDS.issuperset(WORD.findall(phrase)):
                seen.add(stems(phrase))
                kept.append(phrase)
        return tuple(kept)

    return Entry(verb, fresh(triggers), tuple(sorted(fresh(synonyms))))


def from_wordnet(event_class: EventClass) -> Entry:
    seeds = seeds_of(event_class)
    parts = [verb for seed in seeds for verb in verbs_in(seed)]
    bases = list(dict.fromkeys(map(lemma, seeds)))
    defining = WORD.findall((event_class.definition or "").lower())
    hints = [*bases, *(w for w in defining if len(w) > 3 and w not in (AGENT, PATIENT))]
    synonyms = [
        synonym
        for word in (*bases, *parts[:1])
        for synonym in wordnet.synonyms(word, (h for h in hints if stem(h) != stem(word)))
    ]
    forms = [form for word in bases for form in wordnet.other_forms(word)]
    options = (*bases[:1], *parts[:1], *bases, *forms)
    verbs = (w for w in options if wordnet.is_verb(w) or starts_with_its_verb(w))
    verb = next(verbs, seeds[0] if seeds else "act on")
    return make_entry(verb, [*seeds, *bases, *forms], [*parts, *synonyms])

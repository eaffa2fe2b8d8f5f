"""A class's trigger words from an endpoint: its forms, and synonyms drawn until no more come."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from kgpop.chat import Chat
from kgpop.chat.question import TEXT, Question, list_of, part, record, strings
from kgpop.errors import HaltedError, KgpopError, NoAnswerError
from kgpop.events import Json
from kgpop.ontology import EventClass
from kgpop.progress import Progress
from kgpop.triggers import Entry
from kgpop.triggers.entries import from_wordnet, make_entry, seeds_of
from kgpop.triggers.words import as_words, stems, verbs_in

_QUIET_DRAWS = 10
"""The set has converged when this many draws in a row add nothing."""
_MOST_WORDS, _LONGEST_PHRASE = 12, 4
_GUESSED_DRAWS = 25


@dataclass(frozen=True)
class Sampler:
    chat: Chat
    draws: int
    temperature: float
    min_seen: int

    def entries(
        self, threads: int, progress: Progress, classes: Sequence[EventClass]
    ) -> list[Entry]:
        entries: list[Entry] = []
        with ThreadPoolExecutor(threads) as pool:
            try:
                for entry in pool.map(self._entry, classes):
                    entries.append(entry)
                    progress.update(
                        None, f"trigger words for {len(entries)} of {len(classes)} classes"
                    )
            except HaltedError:
                raise
            except BaseException:
                self.chat.abandon()
                raise
        return entries

    def growth(self, known: EventClass, word: str) -> Iterator[list[str]]:
        """The synonyms kept after each draw."""
        instructions = self.chat.prompts.render("synonyms", event=known)
        schema = record({"words": list_of(TEXT, _MOST_WORDS)})
        seen: Counter[tuple[str, ...]] = Counter()
        spelled: dict[tuple[str, ...], str] = {}
        for draw in range(self.draws):
            guess = {"words": [f"{word}{min(draw, _GUESSED_DRAWS - _QUIET_DRAWS)}"] * 8}
            question = Question(
                "synonyms", instructions, {"word": word}, schema, _words, guess, 200
            )
            drawn = {stems(w): w for w in self.chat.ask(question, draw, self.temperature).value}
            seen.update(drawn.keys())
            spelled = drawn | spelled
            yield [spelled[key] for key, count in seen.items() if count >= self.min_seen]

    def synonyms(self, known: EventClass, word: str) -> list[str]:
        sizes, kept = [], list[str]()
        for kept in self.growth(known, word):
            sizes.append(len(kept))
            # A word cannot be kept before it could have been drawn often enough.
            is_due = len(sizes) >= _QUIET_DRAWS + self.min_seen
            if is_due and sizes[-1] == sizes[-1 - _QUIET_DRAWS]:
                break
        return kept

    def _entry(self, known: EventClass) -> Entry:
        seeds, usual = seeds_of(known), from_wordnet(known)
        parts = [verb for seed in seeds for verb in verbs_in(seed)[:1]]
        question = Question(
            "forms",
            self.chat.prompts.render("forms", event=known),
            {"words": seeds},
            record({"verb": TEXT, "words": list_of(TEXT, 3 * len(seeds) + 3)}),
            lambda reply, dropped: (as_words(part(reply, "verb", str)), _words(reply, dropped)),
            {"verb": usual.verb, "words": usual.triggers},
            60 + 30 * len(seeds),
        )
        try:
            verb, forms = self.chat.ask(question).value
            words = make_entry(verb, [*seeds, *parts], ()).triggers
            synonyms = [synonym for word in words for synonym in self.synonyms(known, word)]
        except HaltedError:
            raise
        except NoAnswerError as error:
            raise KgpopError(
                f"no trigger words for {known.id}: {error}. Run it again, or give a --lexicon "
                "that `kgpop lexicon` made without an endpoint."
            ) from error
        if self.chat.meter.usage.estimated:  # WordNet's stand in for those yet to be drawn
            synonyms += usual.synonyms
        verb = verb if 0 < len(verb.split()) <= _LONGEST_PHRASE else usual.verb
        return make_entry(verb, [*usual.triggers, *forms], [*parts, *synonyms])


def _words(reply: Json, dropped: list[str]) -> list[str]:
    phrases = map(as_words, strings(reply, "words"))
    return [phrase for phrase in phrases if 0 < len(phrase.split()) <= _LONGEST_PHRASE]

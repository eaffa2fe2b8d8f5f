"""Extractors that need no training: they put questions about each sentence to a model."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from kgpop.errors import HaltedError, KgpopError, NoAnswerError
from kgpop.events import Json, Mention, Span
from kgpop.ontology import Ontology
from kgpop.sentences import flatten, split_sentences
from kgpop.usage import Usage

if TYPE_CHECKING:
    from kgpop.chat import Chat
    from kgpop.triggers import Lexicon

Finder = Callable[[str], Iterable[Mention]]
"""One sentence's mentions, with offsets into it."""

# A text with no full stops is read in pieces, so that no prompt outgrows a model's window.
_LONGEST = 1_500
_BREAKS = [re.compile(rf".{{{_LONGEST // 2},}}{mark}") for mark in ("[;:.] ", ", ", " ", "")]
_SENTENCES_A_THREAD = 10


@dataclass
class Asking:
    ontologies: Sequence[Ontology]
    run: Json
    finders: Sequence[Finder]
    affiliate: Callable[[str, Sequence[Mention]], list[Mention]]
    threads: int
    chat: "Chat | None" = None
    lexicon: "Lexicon | None" = None
    _pool: ThreadPoolExecutor = field(init=False)
    _abandoned: bool = False

    def __post_init__(self) -> None:
        self._pool = ThreadPoolExecutor(self.threads)

    @property
    def usage(self) -> Usage | None:
        return self.chat.meter.usage if self.chat else None

    @property
    def chunk_characters(self) -> int:
        return 150 * _SENTENCES_A_THREAD * self.threads * (1 if self.chat else 10)

    def extract(self, texts: Sequence[str]) -> list[list[Mention]]:
        found = []
        for result in self.attempt(texts):
            if isinstance(result, NoAnswerError):
                raise result
            found.append(result)
        return found

    def attempt(self, texts: Sequence[str]) -> list[list[Mention] | NoAnswerError]:
        if self.usage and self.usage.stopped:
            return [HaltedError(self.usage.stopped) for _ in texts]
        jobs = [[self._pool.submit(self._read, text, s) for s in _passages(text)] for text in texts]
        results: list[list[Mention] | NoAnswerError] = []
        for of_text in jobs:
            try:
                results.append([mention for job in of_text for mention in job.result()])
            except NoAnswerError as error:
                results.append(error.with_traceback(None))
            for job in of_text:  # what is under way is paid for, and is to be counted
                job.cancel() or job.exception()
        return results

    def abandon(self) -> None:
        self._abandoned = True
        if self.chat:
            self.chat.abandon()

    def _read(self, text: str, sentence: Span) -> list[Mention]:
        if self._abandoned:
            raise KgpopError("the run was abandoned")
        flat = flatten(sentence.text)

        def placed(span: Span) -> Span:
            return Span.of(text, sentence.start + span.start, sentence.start + span.end)

        found = self.affiliate(flat, [mention for find in self.finders for mention in find(flat)])
        return [
            replace(
                mention,
                span=placed(mention.span),
                values=tuple(replace(value, span=placed(value.span)) for value in mention.values),
            )
            for mention in sorted(found, key=lambda m: (m.span.start, m.event_class))
        ]


def _passages(text: str) -> Iterator[Span]:
    for sentence in split_sentences(text):
        start = sentence.start
        while sentence.end - start > _LONGEST:
            piece = flatten(text[start : start + _LONGEST])
            end = start + next(found.end() for mark in _BREAKS if (found := mark.match(piece)))
            yield Span.of(text, start, end)
            start = end
        yield Span.of(text, start, sentence.end)

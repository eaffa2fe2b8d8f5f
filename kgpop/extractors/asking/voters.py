"""Short questions to an endpoint, each settled by a vote."""

import zlib
from collections.abc import Sequence
from typing import Any

from kgpop.chat import Chat
from kgpop.chat.question import (
    TEXT,
    UNFOUND_VALUE,
    BadReplyError,
    Question,
    list_of,
    one_of,
    part,
    record,
    strings,
)
from kgpop.chat.voting import vote
from kgpop.events import Json, Span
from kgpop.extractors.asking.codebook import names_for
from kgpop.extractors.asking.spans import locate, marked, proper_names
from kgpop.ontology import EventClass

NONE = "none"
_TEMPERATURE = 0.33
_MOST_MEMBERS = 12


def toss(data: Json) -> int:
    """For a dry run, where a guess must not depend on the order of the questions."""
    return zlib.crc32(repr(data).encode(errors="replace")) >> 8


class Voters:
    def __init__(self, chat: Chat, votes: int) -> None:
        self.chat, self._votes = chat, votes

    def choose(
        self, step: str, options: Sequence[str], data: Json, **facts: Any
    ) -> tuple[str, float]:
        known = {option.casefold(): option for option in options}

        def read(reply: Json, dropped: list[str]) -> str:
            answer = part(reply, "answer", str).strip().casefold()
            if (option := known.get(answer) or known.get(answer.rstrip("."))) is None:
                raise BadReplyError("its answer is none of those offered")
            return option

        schema, guess = record({"answer": one_of(options)}), options[toss(data) % 2]
        instructions = self.chat.prompts.render(step, **facts)
        question = Question(step, instructions, data, schema, read, {"answer": guess})
        return vote(lambda n: self.chat.ask(question, n, _TEMPERATURE), self._votes)

    def agree(self, step: str, data: Json, **facts: Any) -> float:
        """The share of yes."""
        answer, share = self.choose(step, ("yes", "no"), data, **facts)
        return share if answer == "yes" else 1 - share

    def quote(self, step: str, sentence: str, near: Span, data: Json, **facts: Any) -> Span | None:
        """Words of `sentence`, although `data` may show the model only a version of it."""

        def read(reply: Json, dropped: list[str]) -> Span | None:
            words = part(reply, "answer", str).strip()
            if words.lower().rstrip(".") in ("", NONE):
                return None
            span = locate(sentence, words, near=near)
            dropped += [] if span else [UNFOUND_VALUE]
            return span

        instructions, guess = self.chat.prompts.render(step, **facts), sentence.split()[0]
        question = Question(
            step, instructions, data, record({"answer": TEXT}), read, {"answer": guess}
        )
        return vote(lambda n: self.chat.ask(question, n, _TEMPERATURE), self._votes, _overlap)[0]

    def kind(
        self, sentence: str, trigger: Span, kinds: Sequence[EventClass]
    ) -> tuple[EventClass, float] | None:
        names = names_for(kinds)
        named = {names[kind.id]: kind for kind in kinds}
        data = {"sentence": marked(sentence, trigger)}
        answer, share = self.choose("kind", [*named, NONE], data, classes=named)
        return (named[answer], share) if answer in named else None

    def members(self, sentence: str, category: str) -> list[Span]:
        def read(reply: Json, dropped: list[str]) -> list[Span]:
            spans = [locate(sentence, name) for name in strings(reply, "names")]
            dropped += [UNFOUND_VALUE] * spans.count(None)
            return list(filter(None, spans))

        question = Question(
            "members",
            self.chat.prompts.render("members", category=category),
            {"sentence": sentence},
            record({"names": list_of(TEXT, _MOST_MEMBERS)}),
            read,
            {"names": [name.text for name in proper_names(sentence)[:1]]},
            200,
        )
        return self.chat.ask(question).value

    def belongs(self, sentence: str, actor: Span, group: str) -> float:
        return self.agree("belongs", {"sentence": marked(sentence, actor), "group": group})


def _overlap(first: Span | None, second: Span | None) -> bool:
    return bool(first.overlap(second)) if first and second else first is second

"""The one client for language models. Every reply is checked, and only sound ones are cached."""

import json
from dataclasses import astuple
from typing import TypeVar

from kgpop.chat.connection import Connection
from kgpop.chat.meter import Meter
from kgpop.chat.prompts import Prompts
from kgpop.chat.question import WORTH_ASKING_AGAIN, Answer, BadReplyError, Question, parse_reply
from kgpop.chat.reply import Reply, estimated_reply
from kgpop.errors import NoAnswerError
from kgpop.events import Json
from kgpop.remote import Address, Cache
from kgpop.usage import Spent

T = TypeVar("T")

_ASKS = 3
_WARMER = 0.4
"""For asking again: at temperature 0 the same fault would come back."""
_ROOMIER, _THINKING_TOKENS = 3, 4_000


class Chat:
    def __init__(
        self,
        address: Address,
        connection: Connection,
        model: str | None,
        meter: Meter,
        cache: Cache,
        prompts: Prompts,
    ) -> None:
        self.address, self.meter, self.prompts = address, meter, prompts
        self.model = model or connection.only_model()
        self.abandon = connection.abandon
        self.round = 0
        """Another round draws other samples."""
        self._connection, self._cache = connection, cache
        self._thinking_tokens = 0
        if not meter.usage.estimated:
            cache.prepare()

    def ask(self, question: Question[T], sample: int = 0, temperature: float = 0.0) -> Answer[T]:
        """Each `sample` of a question is asked once, and then comes from the cache."""
        seed = 10_000 * self.round + _ASKS * sample
        asked = [self.address.name, self.model, question.instructions, question.message]
        key = json.dumps([*asked, question.schema, temperature, seed])
        reused = Spent()
        if kept := self._cache.get(key):
            content, chance, (_, read, cached, made, _, seconds) = kept
            reused = Spent(
                1, read, cached, made, self.meter.prices.cost(read, made, cached), seconds
            )
            reply = Reply(content, chance, reused)
        elif self.meter.usage.estimated:
            prompt = question.instructions + question.message
            reply = estimated_reply(prompt, json.dumps(question.guess), self.meter.prices)
            self.meter.reserve(0.0)
            self.meter.settle(0.0, reply.spent)
        else:
            reply = self._sound_reply(question, seed, temperature)
            self._cache.put(key, [reply.content, reply.chance, astuple(reply.spent)])
        dropped: list[str] = []
        value = question.read(parse_reply(reply.content), dropped)
        self.meter.count(question.step, sample == 0, dropped, reused)
        return Answer(value, reply.chance)

    def _sound_reply(self, question: Question[T], seed: int, temperature: float) -> Reply:
        """One with nothing invented if the model can give it, else the one with least."""
        usable: list[tuple[int, Reply]] = []
        fault = ""
        for attempt in range(_ASKS):
            options: Json = {
                "model": self.model,
                "temperature": max(temperature, _WARMER) if attempt else temperature,
                "seed": seed + attempt,
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {
                        "name": question.step,
                        "strict": True,
                        "schema": question.schema,
                    },
                },
            }
            if temperature and "answer" in question.schema["properties"]:
                options["logprobs"] = True
            reply, dropped = self._whole_reply(question, options), list[str]()
            try:
                question.read(parse_reply(reply.content), dropped)
            except BadReplyError as error:
                fault = str(error)
                continue
            usable.append((sum(reason in WORTH_ASKING_AGAIN for reason in dropped), reply))
            if not usable[-1][0]:
                break
        if not usable:
            raise NoAnswerError(f"the model's reply was unusable {_ASKS} times: {fault}")
        return min(usable, key=lambda pair: pair[0])[1]

    def _whole_reply(self, question: Question[T], options: Json) -> Reply:
        for room in (1, _ROOMIER):
            most = room * question.most_tokens + self._thinking_tokens
            reply = self._connection.complete(
                question.instructions, question.message, most, options
            )
            if reply.was_refused:
                raise NoAnswerError("the model refused to answer")
            if not reply.was_cut:
                return reply
            if not reply.content.strip() or "<think>" in reply.content:
                self._thinking_tokens = _THINKING_TOKENS
        raise NoAnswerError(f"the model's reply was cut off, at up to {most:,} tokens")

"""A question with the form of its answer, and the check of a reply."""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from kgpop.events import Json

T = TypeVar("T")

TEXT: Json = {"type": "string"}
INVENTED = "invented names"
UNFOUND_EVENT, UNFOUND_VALUE = "events not in the text", "values not in the text"
WORTH_ASKING_AGAIN = (INVENTED, UNFOUND_EVENT)
# Servers read "<|im_end|>" or "[INST]" in a message as the end of the user's turn.
_CONTROL_TOKEN = re.compile(r"<(?=[|｜/\w])|\[(?=/?[A-Z_]{4,}\])")
_ANSWER = re.compile(r'"answer"\s*:\s*"((?:[^"\\]|\\.)+)"')


class BadReplyError(ValueError):
    """It does not have the form that was asked for."""


@dataclass(frozen=True, slots=True)
class Question(Generic[T]):
    step: str
    instructions: str
    """The same for many sentences, and first in the prompt, so that servers cache it."""
    data: Json
    schema: Json
    read: Callable[[Json, list[str]], T]
    """Adds to the list the reason for each part that it leaves out."""
    guess: Json
    """A reply of the likely length and consequences, for a dry run."""
    most_tokens: int = 64

    @property
    def message(self) -> str:
        data = json.dumps(self.data, ensure_ascii=False)
        return _CONTROL_TOKEN.sub(lambda mark: f"\\u{ord(mark[0]):04x}", data)


@dataclass(frozen=True, slots=True)
class Answer(Generic[T]):
    value: T
    chance: float | None = None
    """Of the reply's "answer", where the server gives log-probabilities."""


def record(properties: Json) -> Json:
    """As strict schemas need it: every property required, and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def one_of(names: Sequence[str]) -> Json:
    """OpenAI refuses a very long list; the check of the reply then stands alone."""
    too_long = len(names) > 500 or (len(names) > 250 and sum(map(len, names)) > 15_000)
    return TEXT if too_long else TEXT | {"enum": list(names)}


def list_of(items: Json, most: int) -> Json:
    """The bound keeps a small model from repeating itself until it is cut off."""
    return {"type": "array", "items": items, "maxItems": most}


def parse_reply(content: str) -> Json:
    """Without a schema in force, models put thoughts, fences or courtesies around their JSON."""
    content = content.rpartition("</think>")[2]
    try:
        reply: Json = json.JSONDecoder().raw_decode(content, max(0, content.find("{")))[0]
    except (ValueError, RecursionError) as error:
        raise BadReplyError("it is not JSON") from error
    return reply


def part(reply: Any, key: str, kind: type, default: Any = None) -> Any:
    """With a `default`, it may be missing or null."""
    if not isinstance(reply, dict):
        raise BadReplyError(f'"{key}" is not in an object')
    value = default if reply.get(key) is None else reply[key]
    if not isinstance(value, kind):
        raise BadReplyError(f'"{key}" is missing, or of the wrong kind')
    return value


def strings(reply: Any, key: str) -> list[str]:
    items: list[str] = part(reply, key, list)
    if not all(isinstance(item, str) for item in items):
        raise BadReplyError(f'"{key}" is not a list of strings')
    return items


def chance_of_answer(tokens: Sequence[tuple[str, float]]) -> float | None:
    """Of its words alone: how the JSON around them is spaced says nothing."""
    found = list(_ANSWER.finditer("".join(text for text, _ in tokens)))
    if not found:
        return None
    (start, end), at, total = found[-1].span(1), 0, 0.0
    for text, logprob in tokens:
        total += logprob if at < end and at + len(text) > start else 0.0
        at += len(text)
    return math.exp(min(0.0, total))

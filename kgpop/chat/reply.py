"""A chat completion, as far as it can be trusted."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kgpop.chat.meter import Prices
from kgpop.chat.question import chance_of_answer
from kgpop.usage import Spent

_BYTES_A_TOKEN, _FRAMING_TOKENS = 4, 12
# No tokenizer makes far fewer tokens than a text has words and runs of marks. Ollama keeps about
# half of a prompt that is too long.
_PIECE, _FEWEST_TOKENS_A_PIECE = re.compile(r"\w+|[^\w\s]+"), 0.66


@dataclass(frozen=True, slots=True)
class Reply:
    content: str
    chance: float | None
    spent: Spent
    was_refused: bool = False
    was_cut: bool = False
    was_shortened: bool = False
    """The server left out part of the prompt."""


def tokens_in(text: str) -> int:
    """An estimate."""
    return len(text.encode(errors="replace")) // _BYTES_A_TOKEN + 1


def estimated_reply(prompt: str, content: str, prices: Prices) -> Reply:
    tokens = tokens_in(prompt) + _FRAMING_TOKENS, tokens_in(content)
    return Reply(content, None, Spent(1, tokens[0], 0, tokens[1], prices.cost(*tokens)))


def read_reply(
    completion: Any, prompt: str, prices: Prices, seconds: float, hide: Callable[[str], str]
) -> Reply:
    try:
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        content, ended = hide(choice["message"].get("content") or ""), choice.get("finish_reason")
        guessed, details = (
            estimated_reply(prompt, content, prices).spent,
            usage.get("prompt_tokens_details") or {},
        )
        read = int(usage.get("prompt_tokens") or guessed.prompt_tokens)
        made = int(usage.get("completion_tokens") or guessed.completion_tokens)
        cached, written = (
            int(details.get(k) or 0) for k in ("cached_tokens", "cache_write_tokens")
        )
        tokens = (choice.get("logprobs") or {}).get("content") or ()
        return Reply(
            content,
            chance_of_answer([(token["token"], token["logprob"]) for token in tokens]),
            Spent(1, read, cached, made, prices.cost(read, made, cached, written), seconds),
            bool(choice["message"].get("refusal")) or ended == "content_filter",
            ended == "length",
            read < _FEWEST_TOKENS_A_PIECE * len(_PIECE.findall(prompt)),
        )
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise ValueError("the server's reply is not a chat completion") from error

"""Which request options a server takes. Its complaints teach it, so no model is listed by name."""

import hashlib
import re
import threading

from kgpop.events import Json

_CACHING = ("prompt_cache_options", "prompt_cache_breakpoint")
_SAMPLING = ("temperature", "logprobs")
_OPTIONAL = (*_CACHING, "prompt_cache_key", "reasoning_effort", *_SAMPLING, "seed")
_SCHEMA = re.compile("response_format|json_schema|grammar")
_TOO_LONG = re.compile("context|too (?:long|large)")


class Dialect:
    def __init__(self, is_openai: bool) -> None:
        self._is_openai = is_openai
        # Ollama ignores the newer name, and OpenAI's reasoning models refuse the older.
        self._limit = "max_completion_tokens" if is_openai else "max_tokens"
        self._refused: set[str] = set()
        self._added: Json = {}
        self._lock = threading.Lock()

    def body(self, system: str, user: str, most_tokens: int, options: Json) -> Json:
        with self._lock:
            options = options | self._added | {self._limit: most_tokens}
            fixed: str | list[Json] = system
            if self._is_openai:  # else each sentence would be written to the cache, at a premium
                options["prompt_cache_key"] = hashlib.sha256(system.encode()).hexdigest()[:32]
                if self._refused.isdisjoint(_CACHING):
                    explicit = {"mode": "explicit"}
                    options["prompt_cache_options"] = explicit
                    fixed = [{"type": "text", "text": system, "prompt_cache_breakpoint": explicit}]
            messages = [{"role": "system", "content": fixed}, {"role": "user", "content": user}]
            return {"messages": messages} | {
                k: v for k, v in options.items() if k not in self._refused
            }

    def learn(self, complaint: str, sent: Json) -> None:
        complaint = complaint.lower()
        named = next((option for option in _OPTIONAL if option in complaint), None)
        with self._lock:
            if _TOO_LONG.search(complaint):
                return
            if "max_tokens" in complaint and "max_tokens" in sent:
                self._limit = "max_completion_tokens"
            elif named in _SAMPLING and "reasoning_effort" not in {*sent, *self._refused}:
                self._added = {"reasoning_effort": "none"}
            elif named:
                self._refused.add(named)
            elif _SCHEMA.search(complaint):
                self._refused.add("response_format")

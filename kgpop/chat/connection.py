"""Requests to an OpenAI-compatible server: keys, back-off, and faults that will not pass."""

import os
import random
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

import openai

from kgpop.chat.dialect import Dialect
from kgpop.chat.meter import Meter
from kgpop.chat.reply import Reply, read_reply, tokens_in
from kgpop.errors import HaltedError, KgpopError, NoAnswerError
from kgpop.events import Json
from kgpop.remote import Address, retry_seconds
from kgpop.usage import Spent

KEY_VARIABLE = "KGPOP_API_KEY"
_OPENAI = "api.openai.com"
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_WAIT = 0.5, 30.0, 300.0
_TRIES, _TRIES_WHEN_SLOW, _TRIES_WHEN_LIMITED = 4, 2, 9
_FAULTS_IN_A_ROW = 12
_HARMLESS = '{"sentence": "It rained."}'
_OUT_OF_CREDIT = ("insufficient_quota", "billing_hard_limit_reached")


class Connection:
    def __init__(self, address: Address, key_variable: str | None, timeout: float, meter: Meter):
        if address.parts.username or address.parts.password:
            raise KgpopError(f"--endpoint cannot hold a password. Put the key in {KEY_VARIABLE}.")
        is_openai = address.host == _OPENAI or address.host.endswith(f".{_OPENAI}")
        key, query = _key(key_variable, is_openai), dict(parse_qsl(address.parts.query))
        self._secrets = [secret for secret in (key, *query.values()) if len(secret) > 5]
        self._name, self._meter, self._timeout = address.name, meter, timeout
        self._key_variable = key_variable or KEY_VARIABLE
        self._dialect = Dialect(is_openai)
        base = address.name.rstrip("/").removesuffix("/chat/completions")
        self._client = openai.OpenAI(
            api_key=key or "none",
            base_url=base if address.parts.path.strip("/") else f"{base}/v1",
            default_query=query,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            max_retries=0,
            # A redirect would send the text to a service that the user did not name.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not address.is_local
            ),
        )
        if not is_openai:
            self._client.organization = self._client.project = None
        self._abandoned: Future[Any] = Future()
        self._resume_at = 0.0
        self._faults = 0

    def only_model(self) -> str:
        try:
            names = [model["id"] for model in self._client.get("/models", cast_to=object)["data"]]  # type: ignore[index]
        except (openai.OpenAIError, LookupError, TypeError, ValueError) as error:
            raise KgpopError(
                f"{self._name} does not list its models ({self._explain(error)}). Check "
                "--endpoint, and name one with --model."
            ) from None
        if len(names) != 1:
            raise KgpopError(f"choose a --model of {self._name}: {', '.join(map(str, names)):.300}")
        return str(names[0])

    def abandon(self) -> None:
        self._meter.halt("the run was interrupted")
        if not self._abandoned.done():
            self._abandoned.set_result(None)

    def complete(self, system: str, user: str, most_tokens: int, options: Json) -> Reply:
        try:
            reply = self._patiently(system, user, most_tokens, options)
        except HaltedError:
            raise
        except NoAnswerError:
            self._faults += 1
            if self._faults >= _FAULTS_IN_A_ROW:
                self._faults = 0
                try:  # on a rerun, the few texts that always fail come one after another
                    self._patiently(system, _HARMLESS, 1, options)
                except NoAnswerError as error:
                    raise self._halt(f"every question fails: {error}") from None
            raise
        self._faults = 0
        return reply

    def _patiently(self, system: str, user: str, most_tokens: int, options: Json) -> Reply:
        failures = 0
        while True:
            wait([self._abandoned], max(0.0, self._resume_at - time.monotonic()))
            body = self._dialect.body(system, user, most_tokens, options)
            try:
                reply = self._send(body, system + user, most_tokens)
            except (openai.OpenAIError, ValueError) as error:
                if getattr(error, "status_code", None) in (400, 422):
                    self._dialect.learn(str(error), body)
                    if self._dialect.body(system, user, most_tokens, options) != body:
                        continue
                failures += 1
                self._pause_or_give_up(error, failures)
                continue
            if reply.was_shortened:
                raise NoAnswerError(
                    f"the server read only {reply.spent.prompt_tokens:,} tokens of the prompt; "
                    "give the model a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)"
                )
            return reply

    def _send(self, body: Json, prompt: str, most_tokens: int) -> Reply:
        prices, started = self._meter.prices, time.monotonic()
        reserved = prices.cost(
            2 * tokens_in(prompt + str(body.get("response_format"))), most_tokens
        )
        self._meter.reserve(reserved)
        spent, timed_out = Spent(requests=1), False
        try:
            post = partial(self._client.post, "/chat/completions", cast_to=object, body=body)
            completion = self._unless_abandoned(post)
            reply = read_reply(completion, prompt, prices, time.monotonic() - started, self._hidden)
            spent = reply.spent
        except openai.APITimeoutError:
            timed_out = True
            raise
        finally:
            self._meter.settle(reserved, spent, timed_out)
        return reply

    def _unless_abandoned(self, call: Callable[[], object]) -> object:
        """A blocked read cannot be interrupted, so it happens in a thread that nobody waits for."""
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        wait([outcome, self._abandoned], return_when=FIRST_COMPLETED)
        if not outcome.done():
            raise self._meter.halt("the run was interrupted")
        return outcome.result()

    def _pause_or_give_up(self, error: Exception, failures: int) -> None:
        status, reason = getattr(error, "status_code", 0), self._explain(error)
        pause = min(_LONGEST_PAUSE, _FIRST_PAUSE * 2 ** (failures - 1)) * random.uniform(0.75, 1)
        if isinstance(error, openai.APIStatusError):
            asked = retry_seconds(error.response.headers.get("retry-after", ""))
            pause = pause if asked is None else asked
            if status == 402 or {error.code, error.type} & {*_OUT_OF_CREDIT}:
                raise self._halt(f"the account's quota is used up ({reason})")
            if status in (401, 403):
                raise self._halt(f"the key was refused ({reason}); set {self._key_variable}")
            if status < 400 or status in (404, 405):
                raise self._halt(f"check --endpoint and --model ({reason})")
            if pause > _LONGEST_WAIT:
                raise self._halt(f"it asks to wait {pause / 60:,.0f} minutes ({reason})")
            if error.code in ("content_filter", "content_policy_violation"):
                raise NoAnswerError(f"the model refused ({reason})") from None
        if status == 429:
            if failures >= _TRIES_WHEN_LIMITED:
                raise self._halt(f"it stays at its rate limit ({reason}); lower --concurrency")
            self._resume_at = max(self._resume_at, time.monotonic() + pause)  # for every thread
            return
        is_slow = isinstance(error, openai.APITimeoutError)
        lasting = 400 <= status < 500 and status not in (408, 409)
        if lasting or failures >= (_TRIES_WHEN_SLOW if is_slow else _TRIES):
            if isinstance(error.__cause__, OSError) or "Connect" in type(error.__cause__).__name__:
                raise self._halt(f"cannot connect ({reason})")
            raise NoAnswerError(
                f"no reply in {self._timeout:g} s (--timeout)" if is_slow else reason
            )
        wait([self._abandoned], pause)

    def _halt(self, reason: str) -> HaltedError:
        return self._meter.halt(f"{self._name}: {reason}")

    def _explain(self, error: Exception) -> str:
        said = str(error.__cause__ if isinstance(error, openai.APIConnectionError) else error)
        if isinstance(error, openai.APIStatusError):
            detail = (
                error.body.get("message", error.body)
                if isinstance(error.body, dict)
                else error.body
            )
            said = f"HTTP {error.status_code}: {detail}"
        # OpenAI quotes the two ends of a wrong key.
        return " ".join(re.sub(r"\S*\*{4,}\S*", "[key]", self._hidden(said)).split())[:200]

    def _hidden(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text


def _key(variable: str | None, is_openai: bool) -> str:
    """OpenAI's key goes to nobody else, unless the user names its variable."""
    names = [variable] if variable else [KEY_VARIABLE, *["OPENAI_API_KEY"] * is_openai]
    key = next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")
    if variable and not key:  # it may be the key itself, so it is not repeated
        raise KgpopError("--api-key-env must name an environment variable that is set")
    if not (key.isascii() and key.isprintable()):
        raise KgpopError("the API key has a line break or a character that no key has")
    return key

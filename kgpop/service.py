"""A web service that the user named, asked one request at a time and with patience."""

import base64
import json
import threading
import time
from collections.abc import Mapping
from email.message import Message
from http.client import HTTPException
from typing import Any
from urllib import request
from urllib.error import HTTPError
from urllib.parse import unquote, urlencode

from kgpop.errors import NoAnswerError
from kgpop.remote import Address, retry_seconds

_PAUSES = (1.0, 4.0, 15.0)
_LONGEST_WAIT, _TIMEOUT = 600, 120


class _NoRedirects(request.HTTPRedirectHandler):
    """They would take text or a password to a service that the user did not name."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Service:
    def __init__(self, address: Address, agent: str, seconds_between: float = 0.0) -> None:
        self.address, self._headers = address, {"User-Agent": agent}
        if name := address.parts.username:
            secret = f"{unquote(name)}:{unquote(address.parts.password or '')}".encode()
            self._headers["Authorization"] = f"Basic {base64.b64encode(secret).decode()}"
        proxies = request.ProxyHandler({} if address.is_local else None)
        self._opener = request.build_opener(proxies, _NoRedirects)
        self._between = 0.0 if address.is_local else seconds_between
        self._turn, self._next = threading.Lock(), 0.0

    def send(
        self,
        query: Mapping[str, object],
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        url: str | None = None,
    ) -> tuple[bytes, Message]:
        """`query` is added to any that the address has."""
        asked = "&".join(filter(None, (self.address.parts.query, urlencode(query))))
        target = (url or self.address.name) + (asked and f"?{asked}")
        pauses = list(_PAUSES)
        with self._turn:
            while True:
                time.sleep(max(0.0, self._next - time.monotonic()))
                try:
                    made = request.Request(target, body, self._headers | dict(headers or {}))
                    with self._opener.open(made, timeout=_TIMEOUT) as reply:
                        self.wait(self._between)
                        return reply.read(), reply.headers
                except (OSError, HTTPException) as error:
                    self.wait(self._pause_after(error, pauses))

    def ask(self, query: Mapping[str, object], url: str | None = None) -> tuple[Any, Message]:
        body, headers = self.send(query, url=url)
        try:
            return json.loads(body), headers
        except ValueError as error:
            raise NoAnswerError(f"{self.address.name} does not answer in JSON") from error

    def wait(self, seconds: float) -> None:
        self._next = time.monotonic() + seconds

    def _pause_after(self, error: Exception, pauses: list[float]) -> float:
        asked, reason = None, f"cannot be reached ({getattr(error, 'reason', error)})"
        if isinstance(error, HTTPError):
            said = " ".join(error.read(200).decode(errors="replace").split())
            reason = f"answered {error.code} {error.reason}" + (f": {said}" if said else "")
            asked = retry_seconds(error.headers.get("Retry-After", ""))
            if error.code < 500 and error.code not in (408, 429):
                pauses.clear()
        if not pauses or (asked or 0) > _LONGEST_WAIT:
            raise NoAnswerError(f"{self.address.name} {reason}") from error
        usual = pauses.pop(0)
        return usual if asked is None else asked

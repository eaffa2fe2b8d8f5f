"""A SPARQL endpoint, asked politely: paged, cached, and never trusted to have answered in full."""

import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Any, cast
from urllib.error import HTTPError
from urllib.parse import unquote

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.progress import Progress
from kgpop.remote import Address, Cache, retry_seconds, user_agent
from kgpop.sources.source import Bindings, Row, Source, Term, TooHeavyError, bind, prologue

_PAGE = 5_000
_LONGEST_GET = 1_000
_PAUSES = (1.0, 4.0, 15.0)
_LONGEST_WAIT = 600
_MOST_WAITS = 20
_FRESH_SECONDS = 7 * 24 * 3600
_NEED_CONTACT = re.compile(r"(?:^|\.)(?:wikidata|dbpedia|wikimedia)\.org$")
_RESUME = "Run the same command again to go on from the cache."


@dataclass(frozen=True, slots=True)
class Access:
    cache: Path
    contact: str | None
    timeout: int
    refresh: bool


class _BusyError(Exception):
    """The same query may work later; `seconds` is the wait that the server asked for."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Endpoint(Source):
    def __init__(self, url: str, access: Access, progress: Progress) -> None:
        address = Address(url, "the endpoint")
        self._parts, self._url, self.name = address.parts, address.url, address.name
        self.prefixes = {}
        self._agent = user_agent(address, access.contact, bool(_NEED_CONTACT.search(address.host)))
        self._cache = Cache(access.cache)
        if access.timeout < 1:
            raise KgpopError("--timeout must be at least 1")
        self._access, self._progress = access, progress
        self._oldest = time.time() - (0 if access.refresh else _FRESH_SECONDS)
        self._fullest_page = self._reused = 0

    def stream(self, query: str, bindings: Bindings) -> Iterator[Row]:
        body = prologue(query) + bind(query, bindings)
        columns = " ".join(map(str, cast(ox.QuerySolutions, ox.Store().query(body)).variables))
        count, previous = 0, None
        while True:
            page, capped = self._cached(f"{body}ORDER BY {columns} LIMIT {_PAGE} OFFSET {count}")
            if page and page == previous:
                raise KgpopError(f"{self.name} gives the same rows for every page of a query")
            count += len(page)
            yield from page
            # A server may cap its rows and not say so; only a page below its fullest is the last.
            if not page or (len(page) < self._fullest_page and not capped):
                return
            self._fullest_page, previous = max(self._fullest_page, len(page)), page

    def close(self) -> None:
        self._cache.close()

    def tell_of_cache(self) -> None:
        if self._reused:
            self._progress.note(
                f"Reused {self._reused:,} answers of the last week from {self._access.cache}. "
                "To ask again, pass --refresh."
            )

    def _cached(self, query: str) -> tuple[list[Row], bool]:
        question = f"{self._parts.username} {self._url} {query}"
        if found := self._cache.get(question, self._oldest):
            self._reused += 1
            rows, capped = found
            return [{name: Term(*term) for name, term in row.items()} for row in rows], capped
        answer = self._patiently(query)
        self._cache.put(question, answer)
        return answer

    def _patiently(self, query: str) -> tuple[list[Row], bool]:
        pauses, waits, was_heavy = list(_PAUSES), 0, False
        while True:
            try:
                return self._ask(query)
            except TooHeavyError as error:
                if was_heavy:
                    raise TooHeavyError(f"{self.name} {error}. {_RESUME}") from error
                was_heavy, reason, seconds = True, str(error), _PAUSES[0]
            except _BusyError as error:
                reason = str(error)
                if error.seconds is None and pauses:
                    seconds = pauses.pop(0)
                elif error.seconds is None or error.seconds > _LONGEST_WAIT or waits > _MOST_WAITS:
                    wait = f" Wait {error.seconds:,.0f} seconds first." if error.seconds else ""
                    raise KgpopError(f"{self.name} {error}. {_RESUME}{wait}") from error
                else:
                    seconds, waits = max(error.seconds, _PAUSES[0]), waits + 1
            self._progress.note(f"{self.name} {reason}; trying again in {seconds:.0f} s.")
            time.sleep(seconds)

    def _ask(self, query: str) -> tuple[list[Row], bool]:
        """A page of rows, and whether the server says that it capped them."""
        from SPARQLWrapper import JSON, POST, SPARQLExceptions, SPARQLWrapper

        client = SPARQLWrapper(self._url, returnFormat=JSON, agent=self._agent)
        client.setOnlyConneg(True)
        client.setTimeout(self._access.timeout)
        client.setQuery(query)
        if len(query) > _LONGEST_GET:
            client.setMethod(POST)
        if self._parts.username:
            client.setCredentials(
                unquote(self._parts.username), unquote(self._parts.password or "")
            )
        try:
            with client.query().response as response:
                body, headers, status = response.read(), response.headers, response.status
        except SPARQLExceptions.SPARQLWrapperException as error:
            raise self._refusal(error.__context__, str(error)) from error
        except HTTPError as error:
            raise self._refusal(error) from error
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise TooHeavyError(f"gave no answer in {self._access.timeout} s") from error
            if isinstance(cause, HTTPException):
                raise TooHeavyError("broke off its answer") from error
            raise _BusyError(f"cannot be reached ({cause})") from error
        except ValueError as error:
            raise KgpopError(f"{self.name} is not a valid URL") from error
        capped = "X-SPARQL-MaxRows" in headers
        if headers.get("X-SQL-State") == "S1TAT" or (status == 206 and not capped):
            raise TooHeavyError("ran out of time and gave part of an answer")
        if body.lstrip().startswith(b"<"):
            raise KgpopError(f"{self.name} answers with a page, not SPARQL results in JSON")
        try:
            rows = json.loads(body)["results"]["bindings"]
            return [{name: _term(term) for name, term in row.items()} for row in rows], capped
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TooHeavyError("cut its answer short") from error

    def _refusal(self, error: BaseException | None, detail: str = "") -> Exception:
        status = getattr(error, "code", 500)
        reason = f"answered {status} {getattr(error, 'reason', '')}".strip()
        asked = retry_seconds(getattr(error, "headers", {}).get("Retry-After", ""))
        if asked is not None or status in (429, 502, 503):
            return _BusyError(reason, asked)
        if status in (408, 413, 414, 500, 504):
            return TooHeavyError(reason)
        said = detail.partition("Response:")[2].strip() if status == 400 else ""
        return KgpopError(f"{self.name} {reason}. {said:.300}".strip())


def _term(term: dict[str, Any]) -> Term:
    if term["type"] == "bnode":
        return Term(f"_:{term['value']}")
    return Term(
        str(term["value"]),
        term["type"] == "uri",
        term.get("datatype", ""),
        term.get("xml:lang", ""),
    )

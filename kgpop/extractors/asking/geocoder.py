"""A place's country, from a Nominatim service that the user names."""

import json
import threading
import time
from http.client import HTTPException
from urllib import request
from urllib.parse import urlencode

from kgpop.errors import NoAnswerError
from kgpop.gazetteer import countries
from kgpop.remote import Address, Cache, user_agent

_SECONDS_BETWEEN, _TIMEOUT, _MOST_BYTES = 1.0, 30, 1_000_000


class Geocoder:
    def __init__(self, url: str, contact: str | None, cache: Cache) -> None:
        self.address = Address(url, "--geocoder")
        self._agent = user_agent(self.address, contact, not self.address.is_local)
        self._opener = request.build_opener(
            request.ProxyHandler({} if self.address.is_local else None)
        )
        self._cache = cache
        self._codes = {
            country.iso2.lower(): country.code for country in countries() if country.iso2
        }
        self._turn = threading.Lock()
        self._next = 0.0

    def country(self, place: str) -> str | None:
        key = json.dumps([self.address.name, place])
        with self._turn:
            code = self._cache.get(key)
            if code is None:
                code = self._ask(place)
                self._cache.put(key, code)
        return self._codes.get(code)

    def _ask(self, place: str) -> str:
        parts = self.address.parts
        search = {"q": place, "format": "jsonv2", "addressdetails": 1, "limit": 1}
        query = "&".join(filter(None, (parts.query, urlencode(search))))
        url = f"{self.address.name.rstrip('/').removesuffix('/search')}/search?{query}"
        time.sleep(max(0.0, self._next - time.monotonic()))
        try:
            asked = request.Request(url, headers={"User-Agent": self._agent})
            with self._opener.open(asked, timeout=_TIMEOUT) as reply:
                places = json.loads(reply.read(_MOST_BYTES))
            return str(places[0]["address"].get("country_code", "")).lower() if places else ""
        except (
            OSError,
            HTTPException,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
        ) as error:
            raise NoAnswerError(f"no answer from {self.address.name}: {error}") from error
        finally:
            self._next = time.monotonic() + (0 if self.address.is_local else _SECONDS_BETWEEN)

"""A place's country, from a Nominatim service that the user names."""

import json

from kgpop.errors import NoAnswerError
from kgpop.gazetteer import countries
from kgpop.remote import Address, Cache, user_agent
from kgpop.service import Service


class Geocoder:
    def __init__(self, url: str, contact: str | None, cache: Cache) -> None:
        self.address = address = Address(url, "--geocoder")
        self._service = Service(address, user_agent(address, contact, not address.is_local), 1.0)
        self._cache = cache
        self._codes = {known.iso2.lower(): known.code for known in countries() if known.iso2}

    def country(self, place: str) -> str | None:
        key = json.dumps([self.address.name, place])
        if (code := self._cache.get(key)) is None:
            self._cache.put(key, code := self._ask(place))
        return self._codes.get(code)

    def _ask(self, place: str) -> str:
        url = f"{self.address.name.rstrip('/').removesuffix('/search')}/search"
        search = {"q": place, "format": "jsonv2", "addressdetails": 1, "limit": 1}
        places = self._service.ask(search, url)[0]
        try:
            return str(places[0]["address"].get("country_code", "")).lower() if places else ""
        except (LookupError, TypeError, AttributeError) as error:
            raise NoAnswerError(f"{self.address.name} does not answer as Nominatim does") from error

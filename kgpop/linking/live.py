"""Wikidata's search API, or another Wikibase's: cached, in batches, and at a polite pace."""

import json
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from kgpop.errors import NoAnswerError
from kgpop.events import Json
from kgpop.gazetteer.names import fold_name
from kgpop.linking.facts import field_of
from kgpop.linking.items import Candidate, Item, make_item
from kgpop.namespaces import WD
from kgpop.progress import Progress
from kgpop.remote import Address, Cache, retry_seconds, user_agent
from kgpop.service import Service

WIKIDATA = "https://www.wikidata.org/w/api.php"
_SECONDS_BETWEEN = 60 / 180
_HITS, _IDS_AT_ONCE = 10, 50
_FRESH_SECONDS = 30 * 24 * 3600
_MOST_LAG_WAITS, _LAG_PAUSE = 60, 5.0
# Disambiguation pages, lists, categories, family and given names, and articles.
_NO_THING = {"Q4167410", "Q13406463", "Q4167836", "Q101352", "Q202444", "Q13442814"}


class _NoSuchItemError(NoAnswerError):
    pass


class LiveSearch:
    is_wikidata = True

    def __init__(self, url: str, contact: str | None, cache: Cache, progress: Progress) -> None:
        address = Address(url, "--link")
        agent = user_agent(address, contact, not address.is_local)
        self._service, self._cache = Service(address, agent, _SECONDS_BETWEEN), cache
        self._progress = progress

    def find(self, names: Collection[str]) -> dict[str, list[Candidate]]:
        try:
            hits = {name: self._search(name) for name in names}
            wanted = sorted({qid for found in hits.values() for qid, *_ in found})
            facts = {qid: self._kept("item", qid) for qid in wanted}
            missing = [qid for qid in wanted if facts[qid] is None]
            for start in range(0, len(missing), _IDS_AT_ONCE):
                facts |= self._fetch(missing[start : start + _IDS_AT_ONCE])
        except (LookupError, TypeError, AttributeError) as error:
            raise NoAnswerError(f"{self._service.address.name} is not a Wikibase API") from error
        return {
            name: [
                Candidate(written, item)
                for qid, iri, written in found
                if (item := _item(iri, facts[qid]))
            ]
            for name, found in hits.items()
        }

    def _search(self, name: str) -> list[list[str]]:
        """The search matches beginnings too, which are of no use."""
        hits: list[list[str]] | None = self._kept("search", name)
        if hits is None:
            reply = self._ask(action="wbsearchentities", search=name, language="en", limit=_HITS)
            hits = [
                [hit["id"], hit.get("concepturi") or WD + hit["id"], hit["match"]["text"]]
                for hit in reply["search"]
                if fold_name(hit["match"]["text"]) == fold_name(name)
            ]
            self._cache.put(self._key("search", name), hits)
        return hits

    def _fetch(self, ids: Sequence[str]) -> dict[str, list[Sequence[str]]]:
        props = "labels|descriptions|claims|sitelinks"
        try:
            reply = self._ask(
                action="wbgetentities", ids="|".join(ids), props=props, languages="en|mul"
            )
        except _NoSuchItemError:  # one bad id fails them all
            if len(ids) > 1:
                return self._fetch(ids[: len(ids) // 2]) | self._fetch(ids[len(ids) // 2 :])
            reply = {"entities": {}}
        found = {qid: list(_facts(reply["entities"].get(qid, {}))) for qid in ids}
        for qid, facts in found.items():
            self._cache.put(self._key("item", qid), facts)
        return found

    def _ask(self, **query: object) -> Json:
        name = self._service.address.name
        for _ in range(_MOST_LAG_WAITS):
            reply, headers = self._service.ask({**query, "format": "json", "maxlag": 5})
            if not (error := reply.get("error")):
                return dict(reply)
            if error.get("code") == "no-such-entity":
                raise _NoSuchItemError
            if error.get("code") not in ("maxlag", "ratelimited"):
                raise NoAnswerError(f"{name} answered: {error.get('info')!s:.200}")
            asked = retry_seconds(headers.get("Retry-After", ""))
            self._service.wait(_LAG_PAUSE if asked is None else min(asked, 120))
            self._progress.update(None, f"waiting for {name}, which is lagging")
        raise NoAnswerError(f"{name} keeps lagging. Run the same command later to go on.")

    def _key(self, kind: str, subject: str) -> str:
        return json.dumps([self._service.address.name, kind, subject])

    def _kept(self, kind: str, subject: str) -> Any:
        return self._cache.get(self._key(kind, subject), time.time() - _FRESH_SECONDS)


def _facts(entity: Json) -> Iterator[Sequence[str]]:
    for field in ("label", "description"):
        texts = entity.get(f"{field}s") or {}
        if found := texts.get("en") or texts.get("mul"):
            yield field, found["value"]
    yield "sitelinks", str(len(entity.get("sitelinks") or ()))
    for name, claims in (entity.get("claims") or {}).items():
        for claim in claims if (known := field_of(name)) else ():
            value = claim["mainsnak"].get("datavalue", {}).get("value")
            is_current = claim.get("rank") != "deprecated" and "P582" not in claim.get(
                "qualifiers", ()
            )
            if known and is_current and isinstance(value, dict):
                qid = "numeric-id" in value and f"Q{value['numeric-id']}"
                yield known, str(qid or value.get("time") or value.get("amount"))


def _item(iri: str, facts: list[list[str]]) -> Item | None:
    if any(field == "type" and value in _NO_THING for field, value in facts):
        return None
    made = make_item(iri, ((field, value) for field, value in facts))
    return made[0] if made else None

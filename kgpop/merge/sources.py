"""How many independent sources some documents are. Copies of one wire story are one."""

import heapq
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from kgpop.accounts import Account, Origin
from kgpop.events import Document
from kgpop.merge.groups import Groups
from kgpop.merge.profile import countries_in

_WORD = re.compile(r"\w+")
_AGENCY = re.compile(
    r"\((Reuters|AP|AFP|dpa|EFE|ANSA|PTI|UPI|Xinhua|TASS|Yonhap|Kyodo|AAP)\)", re.I
)
_SHINGLE, _SKETCH, _SKETCHED_CHARACTERS = 4, 12, 3_000
_LEAD = 500
_TELLING_WORDS = 12


def origin_of(document: Document, term: str) -> Origin:
    opening = document.text[:_SKETCHED_CHARACTERS]
    makers = [document.outlet, *_AGENCY.findall(opening[:300])]
    with suppress(ValueError):
        makers.append((urlsplit(document.url or "").hostname or "").removeprefix("www."))
    countries = countries_in(" ".join(filter(None, (document.title, opening[:_LEAD]))))
    words = _WORD.findall(opening.lower())
    shingles = (" ".join(words[n : n + _SHINGLE]) for n in range(max(1, len(words) - _SHINGLE + 1)))
    sketch = heapq.nsmallest(_SKETCH, {zlib.crc32(shingle.encode()) for shingle in shingles})
    return Origin(term, sorted({maker.casefold() for maker in makers if maker}), sketch, countries)


def count_sources(accounts: Iterable[Account]) -> int:
    """Documents are one source if they share a maker, a long sentence, or half their phrases."""
    groups, origins = Groups[Hashable](), {}
    for account in accounts:
        origin = origins[account.origin.document] = account.origin
        words = _WORD.findall(account.quote.lower())
        for mark in (*origin.makers, *[tuple(words)] * (len(words) >= _TELLING_WORDS)):
            groups.join(origin.document, mark)
    by_phrase: dict[int, list[str]] = defaultdict(list)
    for document, origin in origins.items():
        shared = Counter(other for phrase in origin.sketch for other in by_phrase[phrase])
        sizes = {other: max(len(origin.sketch), len(origins[other].sketch)) for other in shared}
        originals = [other for other, count in shared.items() if 2 * count >= sizes[other]]
        for other in originals:
            groups.join(document, other)
        for phrase in () if originals else origin.sketch:
            by_phrase[phrase].append(document)
    return len(set(map(groups.leader, origins)))

"""Text with links, from JSON Lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from kgpop.errors import KgpopError
from kgpop.events import Document, Span, Unreadable, read_list, read_span
from kgpop.namespaces import WD
from kgpop.read import Reader, Record

HOLE = "\ufffc"
"""Stands for words that a template would have given."""


_WORD = re.compile(r"\w+")


class Link(NamedTuple):
    start: int
    end: int
    target: str
    """A page's title, or the address of a page or an item."""


class Redirect(NamedTuple):
    title: str
    target: str


@dataclass(frozen=True, slots=True)
class Page:
    document: Document
    links: list[Link]

    site: str | None = None
    """What its titles' addresses start with."""
    is_linked: bool = True
    """False for text that never had links, and so says nothing of its events."""


def is_address(target: str) -> bool:
    return target.startswith(("http://", "https://", "urn:"))


def normal_title(written: str) -> str:
    """As MediaWiki stores it. An address stays, but a Wikidata page's becomes its item's."""
    if is_address(written := written.strip()):
        return re.sub(r"^https?://(?:www\.)?wikidata\.org/(?:wiki|entity)/", WD, written)
    title = " ".join(unquote(written.partition("#")[0]).replace("_", " ").split()).lstrip(":")
    return title[:1].upper() + title[1:]


def read_linked(reader: Reader) -> Iterator[Page | Redirect | Unreadable]:
    return reader.parse(_page)


def _page(record: Record, document: Document) -> Page:
    links = []
    for link in read_list(dict(record.fields), "links", dict):
        span: Span = read_span(link, document.text)
        target = next((link[key] for key in ("iri", "title", "url") if link.get(key)), None)
        if not isinstance(target, str):
            raise KgpopError(f'the link on {span.text!r:.60} needs a "title" or an "iri"')
        links.append(Link(span.start, span.end, normal_title(target)))
    return Page(document, sorted(links), is_linked=record.fields.get("links") is not None)


class EventNames:
    """Titles of events, to be found unlinked, since a page links each only once."""

    def __init__(self) -> None:
        self._by_start: dict[tuple[str, ...], set[str]] = {}

    def add(self, title: str) -> None:
        if " " in title:
            self._by_start.setdefault(tuple(_WORD.findall(title)[:3]), set()).add(title)

    def unlinked_in(self, page: Page) -> list[Link]:
        text, found = page.document.text, list[Link]()
        words = list(_WORD.finditer(text))
        for n, word in enumerate(words):
            starts = (tuple(w[0] for w in words[n : n + size]) for size in (2, 3))
            titles = (title for start in starts for title in self._by_start.get(start, ()))
            title = max(
                (t for t in titles if text.startswith(t, word.start())), key=len, default=""
            )
            start, end = word.start(), word.start() + len(title)
            if (
                title
                and not _WORD.match(text, end)
                and not any(k.start < end and start < k.end for k in (*page.links, *found))
            ):
                found.append(Link(start, end, title))
        return found

"""Text with links, from JSON Lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from kgpop.errors import KgpopError
from kgpop.events import Document, Span, Unreadable, read_list, read_span
from kgpop.read import Reader, Record

HOLE = "\ufffc"
"""Stands for words that a template would have given."""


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
    """As MediaWiki stores it. An address stays as it is."""
    if is_address(written := written.strip()):
        return written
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

"""A MediaWiki XML dump, a page at a time."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, iterparse

from kgpop.distant.linked import Page, Redirect, normal_title
from kgpop.distant.wikitext import Prose, redirect_target
from kgpop.errors import KgpopError
from kgpop.events import Document, Unreadable
from kgpop.files import unpacked

# MediaWiki's own limit is 2 MB.
_LONGEST_PAGE = 5_000_000
_NAMESPACES = {"file", "image", "media", "category", "template", "special", "help", "user", "talk"}


def read_dump(path: Path) -> Iterator[Page | Redirect | Unreadable]:
    """The articles, each in its last revision."""
    site, namespaces, wikitext = None, set(_NAMESPACES), ""
    with unpacked(path) as stream:
        events = iterparse(stream, ("start", "end"))
        _, root = next(events)
        if _name(root) != "mediawiki":
            raise KgpopError(f"{path} is XML, but not a MediaWiki dump")
        for element in (element for event, element in events if event == "end"):
            name = _name(element)
            if name == "base" and element.text:
                site = element.text.strip().rpartition("/")[0] + "/"
            elif name == "namespace" and element.text:
                namespaces.add(element.text.lower())
            elif name == "revision":
                wikitext = element.findtext("{*}text") or ""
                element.clear()
            elif name == "page":
                if element.findtext("{*}ns", "0").strip() == "0":
                    yield _article(element, wikitext, site, namespaces)
                wikitext = ""
                root.clear()


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _article(
    page: Element, wikitext: str, site: str | None, namespaces: set[str]
) -> Page | Redirect | Unreadable:
    title, marked = normal_title(page.findtext("{*}title", "")), page.find("{*}redirect")
    if target := (marked is not None and marked.get("title")) or redirect_target(wikitext):
        return Redirect(title, normal_title(target))
    if len(wikitext) > _LONGEST_PAGE:
        return Unreadable(title, f"the page is longer than {_LONGEST_PAGE:,} characters")
    prose = Prose(title, wikitext, namespaces)
    url = site and site + quote(title.replace(" ", "_"))
    return Page(Document(title, prose.text, title=title, url=url), prose.links, site)

"""Wikitext to the prose that a reader sees, with its links."""

import re
from bisect import bisect_right
from collections.abc import Container
from itertools import accumulate

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from kgpop.distant.linked import HOLE, Link, normal_title
from kgpop.distant.templates import render

_REDIRECT = re.compile(r"\s*#redirect\s*:?\s*\[\[([^\]|]{1,500})", re.IGNORECASE)
_UNSEEN_TAGS = {"ref", "references", "noinclude", "includeonly", "templatestyles", "sup"}
_BLOCK_TAGS = {"table", "gallery", "pre", "timeline", "imagemap", "syntaxhighlight", "hr", "br"}
_LAST_ARGUMENT = {"nowrap", "nobr", "lang", "transl", "transliteration", "small", "em"}
_OTHER_WIKI = re.compile(r"[a-z]{2,3}(?:-[a-z]+)?|wikt|wiktionary|commons|[dmqsw]")
_QUOTES = re.compile(r"('{2,5})")
_TRAIL = re.compile(r"[a-z]*")
_ASIDE = re.compile(rf" ?\([ ,;{HOLE}]{{0,30}}\)|(?<=\()[ ,;{HOLE}]{{1,30}}|[,;] ?{HOLE}(?=[,;)])")
_BACK_MATTER = re.compile(
    r"^==\s*(?:See also|Notes|Footnotes|References|Sources|Bibliography|Further reading|"
    r"External links)\s*==",
    re.MULTILINE | re.IGNORECASE,
)
_DEEPEST = 40


def redirect_target(wikitext: str) -> str | None:
    found = _REDIRECT.match(wikitext)
    return found[1] if found else None


class Prose:
    """Each line is a paragraph. The title in bold is a link to the page itself."""

    def __init__(self, title: str, wikitext: str, namespaces: Container[str]) -> None:
        self._title, self._namespaces = title, namespaces
        self._pieces: list[str] = []
        self._length = self._bold = 0
        self.links: list[Link] = []
        wikitext = _BACK_MATTER.split(wikitext, maxsplit=1)[0]
        # An unclosed '' would make the parser miss the end of the table or note around it.
        self._walk(mwparserfromhell.parse(wikitext, skip_style_tags=True), 0)
        self.text, self.links = _without_asides("".join(self._pieces), self.links)
        self.links = [
            link._replace(end=_TRAIL.match(self.text, link.end).end())  # type: ignore[union-attr]
            for link in self.links
        ]

    def _add(self, text: str) -> None:
        if not self._pieces or self._pieces[-1][-1].isspace():
            text = text.lstrip(" ")
        if text:
            self._pieces.append(text)
            self._length += len(text)

    def _walk(self, code: Wikicode, depth: int) -> None:
        for node in code.nodes if depth < _DEEPEST else ():
            if isinstance(node, nodes.Text):
                self._text(str(node))
            elif isinstance(node, nodes.HTMLEntity):
                self._add(node.normalize().replace("\xa0", " "))
            elif isinstance(node, nodes.Wikilink):
                self._link(node, depth)
            elif isinstance(node, nodes.Template):
                self._template(node, depth)
            elif isinstance(node, nodes.ExternalLink) and node.title:
                self._walk(node.title, depth + 1)
            elif isinstance(node, nodes.Tag):
                tag = str(node.tag).strip().lower()
                if tag in _BLOCK_TAGS or tag == "math":
                    self._add(HOLE if tag == "math" else "\n\n")
                elif tag not in _UNSEEN_TAGS and node.contents:
                    self._walk(node.contents, depth + 1)

    def _text(self, text: str) -> None:
        text = re.sub(r"[^\S\n]+", " ", re.sub(r"__[A-Z]+__", "", text)).replace("\n", "\n\n")
        for piece in _QUOTES.split(text):
            if not _QUOTES.fullmatch(piece):
                self._add(piece)
            elif len(piece) > 2:
                name = self._title.partition(" (")[0].casefold()
                if (
                    self._pieces
                    and self._pieces[-1].casefold() == name
                    and self._length - self._bold == len(self._pieces[-1])
                ):
                    self.links.append(Link(self._bold, self._length, self._title))
                self._bold = self._length

    def _link(self, node: nodes.Wikilink, depth: int) -> None:
        written = str(node.title).strip()
        prefix, colon, _ = written.lstrip(":").partition(":")
        elsewhere = colon and (
            prefix.strip().lower() in self._namespaces or _OTHER_WIKI.fullmatch(prefix)
        )
        is_placed = prefix.strip().lower() in ("file", "image", "category") or not node.text
        if elsewhere and is_placed and not written.startswith(":"):
            return
        start = self._length
        self._walk(node.text or node.title, depth + 1)
        target = normal_title(node.title.strip_code())
        # A section of an event's page is about something less than the event.
        if target and not elsewhere and "#" not in written and self._length > start:
            self.links.append(Link(start, self._length, target))

    def _template(self, node: nodes.Template, depth: int) -> None:
        name, _, first = " ".join(node.name.strip_code().replace("_", " ").split()).partition(":")
        arguments = [parameter.value for parameter in node.params if not parameter.showkey]
        if name.lower() in _LAST_ARGUMENT and arguments:
            self._walk(arguments[-1], depth + 1)
        elif (
            words := render(name, [first] if first else [a.strip_code().strip() for a in arguments])
        ) is not None:
            self._add(words)
        else:  # one of several lines is an infobox, which stands beside the text
            self._add("\n\n" if "\n" in node else HOLE)


def _without_asides(text: str, links: list[Link]) -> tuple[str, list[Link]]:
    """A pronunciation or a foreign name in brackets need not cost its sentence."""
    gaps = [found.span() for found in _ASIDE.finditer(text)]
    ends, shifts = [end for _, end in gaps], [0, *accumulate(end - start for start, end in gaps)]
    kept = []
    for link in links:
        before = bisect_right(ends, link.start)
        if before == len(gaps) or link.end <= gaps[before][0]:
            kept.append(Link(link.start - shifts[before], link.end - shifts[before], link.target))
    return _ASIDE.sub("", text), kept

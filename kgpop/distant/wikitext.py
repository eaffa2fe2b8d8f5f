"""Wikitext to the prose that a reader sees, with its links."""

import re
from collections.abc import Container

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from kgpop.distant.linked import HOLE, Link, normal_title

_REDIRECT = re.compile(r"\s*#redirect\s*:?\s*\[\[([^\]|]{1,500})", re.IGNORECASE)
_UNSEEN_TAGS = {"ref", "references", "noinclude", "includeonly", "templatestyles", "sup"}
_BLOCK_TAGS = {"table", "gallery", "pre", "timeline", "imagemap", "syntaxhighlight", "hr", "br"}
_FOOTNOTE = re.compile(
    r"(?:sfn|efn|harv|refn|cite |citation|anchor|use |dead link|clarif|according|better source|"
    r"failed verif|page needed|ipa|respell|pronunciation|audio).*|r|rp|cn|fact|wh(?:en|o|ich)|"
    r"by whom|dubious|vague|update inline"
)
_FIXED = {
    "nbsp": " ",
    "snd": " – ",
    "spnd": " – ",
    "ndash": "–",
    "mdash": "—",
    "'": "'",
    "'s": "'s",
}
_LAST_ARGUMENT = {"nowrap", "nobr", "lang", "transl", "transliteration", "small", "em", "formatnum"}
_OTHER_WIKI = re.compile(r"[a-z]{2,3}(?:-[a-z]+)?|wikt|wiktionary|commons|[dmqsw]")
_QUOTES = re.compile(r"('{2,5})")
_TRAIL = re.compile(r"[a-z]*")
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
        # An unclosed '' would make the parser miss the end of the table or note around it.
        self._walk(mwparserfromhell.parse(wikitext, skip_style_tags=True), 0)
        self.text = "".join(self._pieces)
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
        if target and not elsewhere and self._length > start:
            self.links.append(Link(start, self._length, target))

    def _template(self, node: nodes.Template, depth: int) -> None:
        name = node.name.strip_code().strip().lower().replace("_", " ")
        arguments = [parameter.value for parameter in node.params if not parameter.showkey]
        if name in _FIXED:
            self._add(_FIXED[name])
        elif name in _LAST_ARGUMENT and arguments:
            self._walk(arguments[-1], depth + 1)
        elif name in ("convert", "cvt") and len(arguments) > 1 and len(arguments[1]) > 0:
            is_range = len(arguments) > 3 and str(arguments[2]).strip()[:1].isdigit()
            self._add(" ".join(a.strip_code().strip() for a in arguments[: 4 if is_range else 2]))
        elif "\n" in node:  # an infobox, which stands beside the text
            self._add("\n\n")
        elif not _FOOTNOTE.fullmatch(name):
            self._add(HOLE)

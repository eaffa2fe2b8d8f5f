"""Which stored documents a corrected one takes the place of."""

import re

import pyoxigraph as ox

from kgpop.events import Document
from kgpop.graph.store import Writer
from kgpop.graph.stored import Facts
from kgpop.graph.terms import DCT, KG, SCHEMA, node

# Files that all number from 1 share these.
_COUNTED = re.compile(r"(?:.*:)?\d+")
_WORD = re.compile(r"\w+")


def documents_with(writer: Writer, predicate: str, value: str | None) -> list[str]:
    quads = (
        writer.graph.quads_for_pattern(None, node(predicate), ox.Literal(value)) if value else ()
    )
    return sorted(str(q.subject) for q in quads if Facts(writer.graph, q.subject).is_a(KG.Document))


def earlier_versions(writer: Writer, document: Document) -> list[str]:
    """The one with its id, if that settles it; else those with its id or URL and like words."""
    by_id = documents_with(writer, DCT.identifier, document.id)
    by_url = documents_with(writer, SCHEMA.url, document.url)
    if len(by_id) == 1:
        is_elsewhere = document.url and Facts(writer.graph, node(by_id[0])).term(SCHEMA.url)
        if by_id[0] in by_url or not (is_elsewhere or _COUNTED.fullmatch(document.id)):
            return by_id
    words = set(_WORD.findall(document.text.lower()))

    def is_alike(term: str) -> bool:
        theirs = set(_WORD.findall(writer.ledger.text(term).lower()))
        return 2 * len(words & theirs) > len(words | theirs)

    return list(filter(is_alike, dict.fromkeys([*by_id, *by_url])))

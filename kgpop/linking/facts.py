"""A graph's items as a stream of subject, field and value: from RDF, an endpoint or a table."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from kgpop.errors import KgpopError
from kgpop.events import Unreadable
from kgpop.graph.terms import iri
from kgpop.namespaces import WD
from kgpop.progress import Progress
from kgpop.read import Reader, ReadOptions
from kgpop.read.records import column_key
from kgpop.sources.source import Term

Fact = tuple[str, str, str]
"""Subject, field and value. Each link from another item is one unit of "degree"."""

_BY_LOCAL_NAME = {
    "label": "label prefLabel name title",
    "alias": "altLabel alternateName alias aliases nick",
    "description": "description comment definition",
    "type": "type types P31 instance_of class",
    "kind": "kind",
    "country": "P17 P27 country addressCountry nationality",
    "sitelinks": "sitelinks",
    "page_views": "page_views",
    "population": "P1082 population populationTotal",
    "degree": "degree popularity",
    "began": "P569 P571 P580 P585 birthDate foundingDate startDate",
    "ended": "P570 P576 P582 deathDate dissolutionDate endDate",
}
_FIELDS = {column_key(n): field for field, names in _BY_LOCAL_NAME.items() for n in names.split()}
_IDS = ("qid", "iri", "uri", "item", "id")
_LISTS = ("alias", "type", "country")
_ITEM = re.compile(r"[Qq]\d+")


def field_of(name: str) -> str | None:
    """By a column's name, or the end of a property's IRI."""
    return _FIELDS.get(column_key(name))


def facts_of_triples(triples: Iterable[tuple[Term, Term, Term]]) -> Iterator[Fact]:
    fields: dict[str, str | None] = {}
    for subject, predicate, value in triples:
        if predicate.value not in fields:
            is_reified = "/prop/" in predicate.value and "/prop/direct/" not in predicate.value
            name = re.split("[/#]", predicate.value)[-1]
            fields[predicate.value] = None if is_reified else field_of(name)
        field, language = fields[predicate.value], value.language.lower().partition("-")[0]
        if field and subject.is_iri and language in ("", "en", "mul"):
            yield subject.value, field, value.value
        if value.is_iri and field != "type":
            yield value.value, "degree", "1"


def facts_of_table(path: Path, progress: Progress) -> Iterator[Fact]:
    """A row that cannot be read stops it: an index with holes would mislead."""
    reader = Reader(path, ReadOptions(text_column="label"), progress)
    for row in reader.parse(lambda record, _: (record.where, record.fields)):
        if isinstance(row, Unreadable):
            raise KgpopError(str(row).replace(" Choose one with --text-column.", ""))
        yield from _facts_of_row(*row)


def _facts_of_row(where: str, fields: Mapping[str, Any]) -> Iterator[Fact]:
    cells = {column_key(name): str(value or "").strip() for name, value in fields.items()}
    written = next((cells[name] for name in _IDS if name in cells), "")
    subject = (
        WD + written.upper() if _ITEM.fullmatch(written) else (iri(written.strip("<>")) or "")[1:-1]
    )
    if not subject:
        raise KgpopError(f'{where}: a column "qid" or "iri" must hold an item\'s id or whole IRI')
    for name, cell in cells.items():
        if field := _FIELDS.get(name):
            values = map(str.strip, cell.split("|")) if field in _LISTS else [cell]
            yield from ((subject, field, value) for value in values if value)

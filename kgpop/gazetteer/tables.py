"""The tables of countries, organisations and places, and an index of their names."""

import csv
import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from kgpop.gazetteer.names import name_key
from kgpop.namespaces import WD

INTERNATIONAL = "INT"
HOMELANDS = {WD + "Q29999": WD + "Q55", WD + "Q756617": WD + "Q35"}
"""Wikidata often gives the Netherlands or Denmark where the state is the whole kingdom."""
_FOLDER = Path(__file__).parent


class Kind(StrEnum):
    COUNTRY = "country"
    DEMONYM = "demonym"
    ORGANISATION = "organisation"
    LANDMARK = "landmark"
    """A capital, or a region or institution that is often in the news."""
    PLACE = "place"


@dataclass(frozen=True, slots=True)
class Country:
    code: str
    wikidata: str
    kind: str
    name: str
    aliases: tuple[str, ...]
    demonyms: tuple[str, ...]
    capital: str
    iso2: str


@dataclass(frozen=True, slots=True)
class Organisation:
    code: str
    wikidata: str
    role: str
    country: str
    name: str
    aliases: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Entry:
    """One thing that a name may mean."""

    kind: Kind
    country: str
    wikidata: str = ""
    organisation: Organisation | None = None
    is_state: bool = False
    """A state or province that is written after its towns: "Paris, Texas"."""


def _rows(name: str) -> Iterator[list[str]]:
    opener = gzip.open if name.endswith(".gz") else open
    with opener(_FOLDER / name, "rt", encoding="utf-8", newline="") as lines:
        next(lines)
        yield from csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def _split(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split("|")))


@cache
def countries() -> tuple[Country, ...]:
    return tuple(
        Country(code, wikidata, kind, name, _split(aliases), _split(demonyms), capital, iso2)
        for code, wikidata, kind, name, aliases, demonyms, capital, iso2 in _rows("countries.tsv")
    )


@cache
def countries_by_code() -> dict[str, Country]:
    """Today's state, where a former one shares its code."""
    return {country.code: country for country in reversed(countries())}


@cache
def organisations() -> dict[str, Organisation]:
    return {
        name: Organisation(code, wikidata, role, country, name, _split(aliases))
        for code, wikidata, role, country, name, aliases in _rows("organisations.tsv")
    }


def _named_entries() -> Iterator[tuple[str, Entry]]:
    for country in countries():
        for name in (country.name, *country.aliases):
            yield name, Entry(Kind.COUNTRY, country.code, country.wikidata)
        for demonym in country.demonyms:
            for name in (demonym, demonym + "s"):
                yield name, Entry(Kind.DEMONYM, country.code, country.wikidata)
    for body in organisations().values():
        for name in (body.name, *body.aliases):
            yield name, Entry(Kind.ORGANISATION, body.country, body.wikidata, body)
    for table in ("landmarks.tsv", "states.tsv"):
        for code, names in _rows(table):
            for name in _split(names):
                yield name, Entry(Kind.LANDMARK, code, is_state=table == "states.tsv")
    for country in countries():
        if country.capital and country.kind == "state":
            yield country.capital, Entry(Kind.LANDMARK, country.code)


@cache
def index() -> dict[str, tuple[Entry, ...]]:
    """Each name's meanings, likeliest first. A name's first words map to no meanings."""
    entries: dict[str, tuple[Entry, ...]] = {}
    for name, entry in _named_entries():
        known = entries.get(key := name_key(name), ())
        if all(other.country != entry.country for other in known):
            entries[key] = (*known, entry)
    for code, keys in _rows("places.tsv.gz"):
        entry = Entry(Kind.PLACE, code)
        for key in _split(keys):
            known = entries.get(key, ())
            if all(other.kind is Kind.PLACE for other in known):
                entries[key] = (*known, entry)
    for key in list(entries):
        while " " in key:
            key = key.rpartition(" ")[0]
            entries.setdefault(key, ())
    return entries

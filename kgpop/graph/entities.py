"""Nodes for actors, places and other things."""

import re
from dataclasses import dataclass
from functools import cache

from kgpop.events import Value
from kgpop.gazetteer import INTERNATIONAL, countries, countries_by_code, find_names, organisations
from kgpop.gazetteer.names import fold_name
from kgpop.gazetteer.tables import Organisation
from kgpop.graph.terms import KG, RDF, RDFS, Fact, describe, iri, mint, text
from kgpop.ontology import Range
from kgpop.sentences import plain

_COUNTED = re.compile(
    r"\d|(?:an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozens?|scores|hundreds?|thousands?|several|some|many)\b",
    re.IGNORECASE,
)
_SORTS = {Range.ACTOR: "actor", Range.PLACE: "place", Range.COUNTRY: "place"}
_ITEM = re.compile(r"^Q\d+$")
_PROPER = re.compile(r"\s[A-ZÀ-Þ]")


@dataclass(frozen=True, slots=True)
class Entity:
    term: str
    label: str
    triples: str
    code: str | None = None


def entity(value: Value, kind: Range, base: str, document: str) -> Entity:
    linked = iri(_ITEM.sub(r"wd:\g<0>", value.value)) if isinstance(value.value, str) else None
    if linked in _well_known():
        return _well_known()[linked]
    if linked and value.label:
        return _item(linked, value, kind)
    label = plain(value.span.text if linked or value.value is None else str(value.value))
    if kind is Range.ACTOR:
        label = re.sub(r"^[Tt]he (?=\w)", "", label)
    home = _country(value.country)
    body = _organisation(value.affiliation, value.country, base) if value.affiliation else None
    known_body = organisations().get(value.affiliation or "")
    if body and not linked and known_body and _is_name_of(label, known_body):
        return body
    code = value.country
    if code == INTERNATIONAL:  # which is no actor: each body has a code of its own
        code = known_body.code if known_body else None
    # "Police" is many actors, and so is "two Kenyan soldiers".
    named = kind is Range.PLACE or _PROPER.search(label) or find_names(label)
    scope = None if code and named and not _COUNTED.match(label) else document
    sort = _SORTS.get(kind, "entity")
    term = linked or mint(base, sort, label, value.country, value.role, value.affiliation, scope)
    facts: list[Fact] = [
        (RDF.type, getattr(KG, sort.title())),
        (RDFS.label, text(label, "en")),
        (KG.code, text(code)),
        (KG.country, home.term if home else None),
        (KG.role, None if linked else text(value.role)),  # a person's role changes; claims keep it
        (KG.affiliation, body.term if body else None),
    ]
    return Entity(
        term, label, describe(term, facts) + "".join(e.triples for e in (home, body) if e), code
    )


def well_known_name(term: str | None) -> str | None:
    known = _well_known().get(term or "")
    return known.label if known else None


def _item(term: str, value: Value, kind: Range) -> Entity:
    """Many documents describe this node, so it has only what they all agree on."""
    label, home = (
        plain(value.label or ""),
        _country(value.country if value.kind == "place" else None),
    )
    facts: list[Fact] = [
        (RDF.type, getattr(KG, _SORTS.get(kind, "entity").title())),
        (RDFS.label, text(label, "en")),
        (KG.code, text(home.code) if home else None),
        (KG.country, home.term if home else None),
    ]
    body = organisations().get(value.affiliation or "")
    code = (body.code if body else None) if value.country == INTERNATIONAL else value.country
    return Entity(term, label, describe(term, facts) + (home.triples if home else ""), code)


def _is_name_of(label: str, body: Organisation) -> bool:
    return fold_name(label).removeprefix("the ") in map(fold_name, (body.name, *body.aliases))


def _country(code: str | None) -> Entity | None:
    country = countries_by_code().get(code or "")
    return _well_known()[f"{iri('wd:' + country.wikidata)}"] if country else None


def _organisation(name: str, country: str | None, base: str) -> Entity:
    if known := organisations().get(name):
        return _known_organisation(known, base)
    term = mint(base, "organisation", name, country)
    return Entity(
        term, name, describe(term, [(RDF.type, KG.Organisation), (RDFS.label, text(name, "en"))])
    )


@cache
def _known_organisation(body: Organisation, base: str) -> Entity:
    term = (body.wikidata and iri(f"wd:{body.wikidata}")) or mint(base, "organisation", body.code)
    home = None if body.country == INTERNATIONAL else _country(body.country)
    code = body.country if home else body.code
    facts: list[Fact] = [
        (RDF.type, KG.Organisation),
        (RDF.type, KG.Actor),
        (RDFS.label, text(body.name, "en")),
        (KG.code, text(code)),
        (KG.country, home.term if home else None),
        (KG.role, text(body.role)),
        (KG.affiliation, term),
    ]
    return Entity(term, body.name, describe(term, facts) + (home.triples if home else ""), code)


@cache
def _well_known() -> dict[str, Entity]:
    """Countries and international bodies, by their Wikidata IRI."""
    known = [_known_organisation(body, "") for body in organisations().values() if body.wikidata]
    for country in countries():
        term = f"{iri('wd:' + country.wikidata)}"
        facts: list[Fact] = [
            (RDF.type, KG.Country),
            (RDF.type, KG.Actor),
            (RDFS.label, text(country.name, "en")),
            (KG.code, text(country.code)),
            (KG.country, term),
        ]
        known.append(Entity(term, country.name, describe(term, facts), country.code))
    return {thing.term: thing for thing in known}

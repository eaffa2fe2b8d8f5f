"""What a linker knows of a graph's item, wherever that comes from."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple, Protocol

from kgpop.gazetteer import INTERNATIONAL, countries, countries_by_code, find_names
from kgpop.namespaces import WD

PERSON, ORGANISATION, PLACE, EVENT = "person", "organisation", "place", "event"
_KINDS = {
    PERSON: "Q5 person people human politician president actor actress singer writer player",
    ORGANISATION: "Q43229 Q4830453 Q7278 Q327333 Q484652 Q3918 Q476028 Q891723 organisation "
    "organization company party agency university club team group bank airline business ministry",
    PLACE: "Q515 Q486972 Q3957 Q532 Q6256 Q1549591 Q5119 Q35657 Q23442 Q4022 Q8502 Q5107 Q1093829 "
    "place city town village settlement country region province district county municipality "
    "commune island river mountain capital state location populatedplace",
    EVENT: "Q1190554 Q1656682 Q198 Q178561 Q40231 event war battle election conflict",
}
_KIND_BY_WORD = {word.lower(): kind for kind, words in _KINDS.items() for word in words.split()}
# The logarithm at which each measure begins to count, and that of the best known items.
POPULARITY = {
    "sitelinks": (0.3, 2.4),
    "page_views": (3.5, 6.8),
    "population": (3.5, 7.2),
    "degree": (0.0, 3.2),
}
_YEAR = re.compile(r"[+-]?\d{3,4}")
_FIGURE = re.compile(r"\+?\d{1,15}(?:\.\d*)?(?:[eE]\+?\d\d?)?")
_LIFE = re.compile(r"\((\d{3,4})\s*[-–]\s*(\d{3,4})\)")


class Item(NamedTuple):
    iri: str
    label: str
    kind: str | None = None
    country: str | None = None
    description: str = ""
    popularity: float = 0.0
    """From 0 to 1."""
    began: int | None = None
    ended: int | None = None


class Candidate(NamedTuple):
    name: str
    """The label or alias by which it was found."""
    item: Item


class Lookup(Protocol):
    is_wikidata: bool

    def find(self, names: Collection[str]) -> Mapping[str, list[Candidate]]:
        """Whatever has one of these names, blind to case, accents and punctuation."""


def make_item(iri: str, facts: Iterable[tuple[str, str]]) -> tuple[Item, list[str]] | None:
    """The item and its names, from pairs of a field and a value. None if it has no name."""
    by_field: dict[str, list[str]] = defaultdict(list)
    for field, value in facts:
        by_field[field].append(value)
    names = list(dict.fromkeys([*sorted(by_field["label"]), *sorted(by_field["alias"])]))
    if not names:
        return None
    description = min(by_field["description"], default="")
    kinds = (*by_field["kind"], *sorted(by_field["type"]))
    words = [re.split("[/#:]", kind)[-1] for kind in kinds]
    words += re.split(r" (?:in|of|from|for|by) |[,(]", description)[0].split()[::-1]
    life = _LIFE.search(description)
    began, ended = (
        min(_years(by_field[field]), default=int(life[n]) if life else None)
        for n, field in enumerate(("began", "ended"), 1)
    )
    item = Item(
        iri,
        names[0],
        next(filter(None, (_KIND_BY_WORD.get(word.lower()) for word in words)), None),
        _country(by_field["country"], description),
        description,
        round(max(_popularity(name, by_field[name]) for name in POPULARITY), 3),
        began,
        ended,
    )
    return item, names


def _years(dates: Iterable[str]) -> list[int]:
    return [int(year[0]) for year in map(_YEAR.match, dates) if year]


def _popularity(measure: str, values: Iterable[str]) -> float:
    (low, high), total = POPULARITY[measure], 0.0
    for value in values:
        plain = re.sub(r"[\s'’]|[,.](?=\d{3}(?![\deE]))", "", value)  # these are whole numbers
        amount = float(plain) if _FIGURE.fullmatch(plain) else 0.0
        total = total + amount if measure == "degree" else max(total, amount)
    return min(1.0, max(0.0, (math.log10(total) - low) / (high - low))) if total else 0.0


@cache
def _codes() -> dict[str, str]:
    return {
        WD + country.wikidata: country.code for country in countries() if country.kind != "former"
    }


def _country(given: list[str], description: str) -> str | None:
    for value in sorted(given):
        if code := _codes().get(value) or _codes().get(WD + value):
            return code
        if value.upper() in countries_by_code():
            return value.upper()
    for words in (*(re.split("[/#]", value)[-1].replace("_", " ") for value in given), description):
        if found := [
            n.entry.country for n in find_names(words) if n.entry.country != INTERNATIONAL
        ]:
            return found[-1]
    return None

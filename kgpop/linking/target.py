"""The events of a target graph, as far as comparing needs them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date

import pyoxigraph as ox

from kgpop.periods import Period
from kgpop.sources import Source
from kgpop.sources.source import iris

YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_TYPES, _ABOVE = ("P31", "type"), ("P279", "subClassOf")
_NAMES = ("label", "prefLabel", "name")
_STARTS = ("P585", "P580", "date", "startDate", "hasTimeStamp", "earliest")
_ENDS = ("P582", "endDate", "latest")
_COUNTRIES, _PLACES = ("P17", "country"), ("P276", "P131", "place", "location", "hasPlace")


@dataclass
class Entry:
    iri: str
    statements: dict[str, list[list[str]]] = field(default_factory=lambda: defaultdict(list))

    def values(self, local_names: Collection[str], column: int = 0) -> list[str]:
        return [
            row[column]
            for name, rows in self.statements.items()
            if re.split("[/#:]", name)[-1] in local_names
            for row in rows
        ]

    @property
    def types(self) -> list[str]:
        return self.values(_TYPES)

    @property
    def is_class(self) -> bool:
        return bool(self.values(_ABOVE)) and not self.starts

    @property
    def words(self) -> str:
        """Its labels and its classes'."""
        return " ".join([*self.values(_NAMES), *self.values(_TYPES, 1)]).lower()

    @property
    def countries(self) -> set[str]:
        return set(self.values(_COUNTRIES))

    @property
    def places(self) -> set[str]:
        return {*self.values(_PLACES), *self.values(_PLACES, 1)} - {""}

    @property
    def starts(self) -> list[Period]:
        return _periods(self.values(_STARTS))

    @property
    def years(self) -> set[int]:
        """Those of its dates and all between, and any in its label."""
        dated = [period.earliest[0] for period in (*self.starts, *_periods(self.values(_ENDS)))]
        named = map(int, YEAR.findall(" ".join(self.values(_NAMES))))
        return {*named, *(range(min(dated), max(dated) + 1) if dated else ())}


class Target:
    def __init__(self, source: Source) -> None:
        self.name, self._source = source.name, source
        self._lineages: dict[str, set[str]] = {}

    def named(self, names: Iterable[str]) -> dict[str, list[str]]:
        terms = [
            ox.Literal(n, language=tag) for n in sorted(set(names)) for tag in ("en", "mul", None)
        ]
        rows = self._source.for_each("dataset/named", "name", terms, {})
        items, ranks = defaultdict(list), dict[str, str]()
        for rank, name, item in sorted(
            (r["rank"].value, r["name"].value, r["item"].value) for r in rows
        ):
            if ranks.setdefault(name, rank) == rank:  # a label goes before an alias
                items[name].append(item)
        return items

    def nearby(self, places: Iterable[str], first: int, last: int) -> list[str]:
        """Also those that have only the year, which Wikidata's queries give as 1 January."""
        if not (terms := iris(places)) or first < 1 or last >= date.max.toordinal():
            return []
        days = {"first": date.fromordinal(first), "after": date.fromordinal(last + 1)}
        bound = {name: ox.Literal(day.isoformat()) for name, day in days.items()}
        year = ox.Literal(f"{days['first'].year:04d}-01-01")
        rows = self._source.select("known/nearby", {"place": terms, "year": year, **bound})
        return [row["item"].value for row in rows]

    def entries(self, items: Iterable[str]) -> dict[str, Entry]:
        entries = {item: Entry(item) for item in items}
        for row in self._source.for_each("known/facts", "item", iris(entries), {}):
            label = row["label"].value if "label" in row else ""
            entries[row["item"].value].statements[row["property"].value].append(
                [row["value"].value, label]
            )
        return entries

    def classes_of(self, entry: Entry) -> set[str]:
        """With all above them."""
        missing = [kind for kind in entry.types if kind not in self._lineages]
        self._lineages |= {kind: {kind} for kind in missing}
        for row in self._source.for_each("known/lineage", "class", iris(missing), {}):
            self._lineages[row["class"].value].add(row["above"].value)
        return {above for kind in entry.types for above in self._lineages[kind]}


def _periods(dates: Iterable[str]) -> list[Period]:
    """The first of January is taken for the year alone."""
    periods = filter(None, map(Period.parse, dates))
    return [Period.of(p.earliest[0]) if p.earliest[1:] == (1, 1) else p for p in periods]

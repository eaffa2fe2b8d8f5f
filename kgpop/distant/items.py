"""What the graph knows of the pages that a text links to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

import pyoxigraph as ox

from kgpop.derive.hierarchy import reached, walk_up
from kgpop.distant.linked import is_address, normal_title
from kgpop.gazetteer import find_names
from kgpop.ontology import EventClass, Ontology
from kgpop.ontology.turtle import read_origin
from kgpop.sources.presets import choose_preset
from kgpop.sources.source import Bound, Source, Term, iris

_REMEMBERED = 500_000
_AS_WIKIDATA_WRITES = ";@$!*(),/~:"


@dataclass
class Item:
    iri: str
    classes: list[EventClass] = field(default_factory=list)
    """None, for what is no event."""
    statements: list[tuple[str, Term]] = field(default_factory=list)


class Items:
    def __init__(
        self,
        source: Source,
        ontology: Ontology,
        preset: str | None,
        type_property: str | None,
        subclass_property: str | None,
    ) -> None:
        origin = read_origin(ontology)
        self._source, self._ontology, self._barred = source, ontology, {*origin["barred"]}
        self._classes = {event_class.iri: event_class for event_class in ontology.classes.values()}
        self._preset = choose_preset(
            source,
            preset,
            list(self._classes),
            type_property or min(origin["type"], default=None),
            subclass_property or min(origin["subclass"], default=None),
        )
        self._parents: defaultdict[str, set[str]] = defaultdict(set)
        self._titles: dict[tuple[str, str], list[str]] = {}
        self._items: dict[str, Item] = {}
        self.names: dict[str, list[str]] = {}
        """Of the events' values."""

    def of(self, chains: Mapping[str, Sequence[str]], site: str) -> dict[str, list[Item]]:
        """The items that each title may mean. `chains` has the titles that it redirects to."""
        if len(self._titles) + len(self.names) > _REMEMBERED:
            self._titles, self._items, self.names = {}, {}, {}
        new = {title: chain for title, chain in chains.items() if (site, title) not in self._titles}
        found = self._by_page({title for chain in new.values() for title in chain}, site)
        unmapped = [chain for chain in new.values() if not any(title in found for title in chain)]
        by_name = self._by_name({title for chain in unmapped for title in chain}, site)
        for title, chain in new.items():
            meanings = (known[one] for known in (found, by_name) for one in chain if one in known)
            self._titles[site, title] = sorted(next(meanings, ()))
        self._describe(
            {iri for title in new for iri in self._titles[site, title]} - self._items.keys()
        )
        return {title: [self._items[iri] for iri in self._titles[site, title]] for title in chains}

    def _by_page(self, titles: Iterable[str], site: str) -> dict[str, set[str]]:
        pages = defaultdict(list)
        for title in titles:
            for address in self._addresses(title, site):
                pages[address].append(title)
        rows = self._source.for_each("dataset/pages", "page", iris(pages), self._preset.bindings)
        ranked = [
            (title, row["rank"].value, row.get("item", row["page"]).value)
            for row in rows
            for title in pages[row["page"].value]
        ]
        return _best(ranked)

    def _addresses(self, title: str, site: str) -> set[str]:
        name = _title_in(title, site)
        if is_address(name):
            return {name}
        name, place = name.replace(" ", "_"), site.partition("://")[2]
        starts = (f"http://{place}", f"https://{place}", self._preset.resources)
        spellings = (
            name,
            quote(name, safe=_AS_WIKIDATA_WRITES),
            name.replace("?", "%3F").replace('"', "%22"),
        )
        return {start + spelling for start in starts if start for spelling in spellings}

    def _by_name(self, titles: Iterable[str], site: str) -> dict[str, set[str]]:
        names = defaultdict(list)
        for title in titles:
            name = _title_in(title, site)
            # A title always starts with a capital, and a label need not.
            for spelling in {name, name[:1].lower() + name[1:]} if not is_address(name) else ():
                names[spelling].append(title)
        literals: list[Bound] = [
            ox.Literal(name, language=language)
            for name in sorted(names)
            for language in ("en", "mul", None)
        ]
        rows = self._source.for_each("dataset/named", "name", literals, {})
        return _best(
            (title, row["rank"].value, row["item"].value)
            for row in rows
            if row["rank"].value == "1" or not _is_nickname(row["name"].value)
            for title in names[row["name"].value]
        )

    def _describe(self, new: set[str]) -> None:
        types = defaultdict(set)
        for row in self._source.for_each("dataset/types", "item", iris(new), self._preset.bindings):
            types[row["item"].value].add(row["class"].value)
        ends = self._barred | self._classes.keys()
        walk_up(
            self._source,
            self._preset,
            set().union(*types.values()),
            self._parents,
            lambda c: c not in ends,
        )
        for iri in new:
            # Where a graph also states every inferred type, a barred one outweighs them.
            above = () if types[iri] & self._barred else reached(types[iri], self._parents, ends)
            self._items[iri] = Item(
                iri,
                self._narrowest([self._classes[c] for c in sorted(above) if c in self._classes]),
            )

        events = iris(iri for iri in new if self._items[iri].classes)
        properties = iris(p.iri for p in self._ontology.properties.values() if not p.identifier)
        values = set()
        for row in self._source.for_each(
            "dataset/statements", "item", events if properties else [], {"property": properties}
        ):
            self._items[row["item"].value].statements.append((row["property"].value, row["value"]))
            values |= {row["value"].value} if row["value"].is_iri else set()
        values -= self.names.keys()
        self.names |= {iri: [] for iri in values}
        for row in self._source.for_each("dataset/names", "item", iris(values), {}):
            self.names[row["item"].value].append(row["name"].value)

    def _narrowest(self, classes: list[EventClass]) -> list[EventClass]:
        lineages = {c.id: self._ontology.lineage(c.id) for c in classes}
        return [
            c
            for c in classes
            if not any(
                c.id in lineage and other not in lineages[c.id]
                for other, lineage in lineages.items()
            )
        ]


def _title_in(target: str, site: str) -> str:
    """An address on the site is a title."""
    place, path = site.partition("://")[2], target.partition("://")[2]
    return (
        normal_title(unquote(path.removeprefix(place)))
        if is_address(target) and path.startswith(place)
        else target
    )


def _is_nickname(alias: str) -> bool:
    """A war has the alias "Vietnam", but the page of that title is about a place."""
    return " " not in alias or any(n.end - n.start == len(alias) for n in find_names(alias))


def _best(ranked: Iterable[tuple[str, str, str]]) -> dict[str, set[str]]:
    """For each title, the items of its first rank."""
    items: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for title, rank, item in ranked:
        items[title][rank].add(item)
    return {title: ranks[min(ranks)] for title, ranks in items.items()}

"""Places, people, organisations and named events to the IRIs of a target graph."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kgpop import defaults
from kgpop.events import Mention, Value
from kgpop.files import StrPath
from kgpop.graph.entities import well_known_name
from kgpop.graph.terms import iri
from kgpop.linking.cities import Cities
from kgpop.linking.index import Index
from kgpop.linking.items import PLACE, Lookup
from kgpop.linking.names import names_in
from kgpop.linking.ranking import Ranker
from kgpop.linking.reference import References
from kgpop.namespaces import shorten
from kgpop.ontology import Ontology, Range
from kgpop.progress import Progress
from kgpop.remote import Cache, cache_folder
from kgpop.resolve.context import Context
from kgpop.sentences import plain

_PLACES = (Range.PLACE, Range.COUNTRY)
_THINGS = (Range.ACTOR, Range.ENTITY)


class Sought(NamedTuple):
    value: Value
    range: Range
    others: Sequence[Value] = ()
    """Of the same event."""


class Linker:
    def __init__(self, lookup: Lookup | None, is_chosen: bool) -> None:
        self._lookup = lookup
        self.is_chosen = is_chosen
        """By the user, so that it overrules earlier links."""
        self._ranges = (Range.PLACE,) if isinstance(lookup, Cities) else (*_PLACES, *_THINGS)

    def link(
        self, texts: Sequence[tuple[Context, Sequence[Mention], Sequence[Ontology]]]
    ) -> list[tuple[Mention, ...]]:
        sought = [(context, list(_sought(found, known))) for context, found, known in texts]
        linked = []
        for (_, mentions, _), (_, asked), found in zip(
            texts, sought, self.link_values(sought), strict=True
        ):
            new = {
                id(a.value): value
                for a, value in zip(asked, found, strict=True)
                if value is not a.value
            }
            relinked = (
                replace(m, values=tuple(new.get(id(v), v) for v in m.values)) for m in mentions
            )
            linked.append(tuple(relinked if new else mentions))
        return linked

    def link_values(self, texts: Sequence[tuple[Context, Sequence[Sought]]]) -> list[list[Value]]:
        """All the texts' names are looked up at once."""
        if self._lookup is None:
            return [[asked.value for asked in sought] for _, sought in texts]
        referred = [(context, _referred(context, sought)) for context, sought in texts]
        names = {name for _, sought in referred for s in sought for name, _ in self._names(s)}
        found, linked = self._lookup.find(sorted(names)), []
        for context, sought in referred:
            ranker, values = Ranker(context), []
            for asked in sought:
                value = asked.value
                # A longer name that is known but unsure must not fall back on a shorter one.
                name, is_personal = next(
                    ((n, p) for n, p in self._names(asked) if found[n]), ("", False)
                )
                if name and (
                    item := ranker.best(
                        name,
                        value,
                        asked.range,
                        is_personal,
                        found[name],
                        _countries(context, asked),
                    )
                ):
                    country = (item.country if item.kind == PLACE else None) or value.country
                    value = replace(
                        value,
                        value=shorten(item.iri),
                        label=item.label,
                        kind=item.kind,
                        country=country,
                    )
                values.append(value)
            linked.append(values)
        return linked

    def _names(self, asked: Sought) -> Iterable[tuple[str, bool]]:
        given = str(asked.value.value or "")
        if asked.range not in self._ranges:
            return ()
        if not iri(given):
            return names_in(given or plain(asked.value.span.text))
        # Another graph has IRIs of its own for countries too.
        is_ours = given.startswith("wd:") and self._lookup and not self._lookup.is_wikidata
        return [(name, False)] if is_ours and (name := well_known_name(iri(given))) else ()


def open_linker(choice: StrPath | None, contact: str | None, progress: Progress) -> Linker:
    written = str(choice or defaults.LINK)
    if written.lower() == "none":
        return Linker(None, True)
    if written.lower() == defaults.LINK:
        return Linker(Cities(), choice is not None)
    if written.lower() == "wikidata" or written.lower().startswith(("http://", "https://")):
        from kgpop.linking.live import WIKIDATA, LiveSearch

        url, cache = (
            WIKIDATA if written.lower() == "wikidata" else written,
            Cache(cache_folder() / "items.sqlite"),
        )
        return Linker(LiveSearch(url, contact, cache, progress), True)
    return Linker(Index(Path(written)), True)


def unlinked(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    """Without what a linker added."""
    return tuple(
        replace(
            m,
            values=tuple(
                replace(v, value=None, label=None, kind=None) if v.label else v for v in m.values
            ),
        )
        for m in mentions
    )


def _sought(mentions: Sequence[Mention], ontologies: Sequence[Ontology]) -> Iterator[Sought]:
    for mention in mentions:
        ontology = next((o for o in ontologies if mention.event_class in o.classes), None)
        for value in mention.values:
            known = ontology.properties.get(value.property) if ontology else None
            if known and known.range in (*_PLACES, *_THINGS):
                yield Sought(value, known.range, mention.values)


def _countries(context: Context, asked: Sought) -> set[str]:
    spans = (value.span for value in asked.others if value.property in ("wdt:P17", "country"))
    return {name.entry.country for span in spans for name in context.names_in(span)}


def _referred(context: Context, sought: Sequence[Sought]) -> list[Sought]:
    references = References(context, [s.value for s in sought if s.range in _THINGS])

    def referred(asked: Sought) -> Value:
        if asked.value.value is not None:
            return asked.value
        if asked.range in _PLACES:
            return references.place(asked.value)
        return references.person(asked.value, [v for v in asked.others if v is not asked.value])

    return [asked._replace(value=referred(asked)) for asked in sought]

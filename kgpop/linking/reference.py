"""Within a document: a surname or a pronoun to the full name, and "here" to the dateline."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from kgpop.events import Span, Value
from kgpop.gazetteer import Kind
from kgpop.linking.names import PERSONAL, TITLE, bare, personal_name
from kgpop.resolve.context import Context
from kgpop.sentences import plain
from kgpop.sentences.datelines import dateline_place

_RUN = re.compile(rf"(?:\b(?:{TITLE} )+)?\b{PERSONAL}(?![\w-])")
_ONE_WORD = re.compile(r"[A-ZÀ-ÞĀ-Ž][\w'’-]*[a-zß-ÿā-ž]")
_QUOTE = re.compile('["“”]')
_PRONOUNS = {"he": "male", "him": "male", "she": "female", "her": "female"}
_GENDERS = {
    "male": re.compile(r"\b(?:Mr|King|Prince|Pope|Sir|Lord|Sheikh|\w+(?<!wo)man)\b"),
    "female": re.compile(r"\b(?:Mrs|Ms|Queen|Princess|Dame|\w+woman)\b"),
}
_NO_PERSON = re.compile(
    r"\b(?:The|A|An|In|On|At|But|And|After|When|While|If|As|Party|Court|Council|Army|Forces?|Group|"
    r"Bank|Union|Front|Movement|Ministry|Department|Committee|Commission|Agency|Police|University|"
    r"Assembly|Parliament|Senate|House|Congress|City|River|Island|Province|County|State|Company|"
    r"Airlines?|Airways|News|Times|Church|School|Hospital|Airport|Street|Cup|League|Club|Guards?|"
    r"Later|Earlier|Meanwhile|However|Now|Then|Also|Although|Since|Because|With|For|By|From|Both|"
    r"North|South|East|West|New|National|United|Democrats?|Republicans?|\w+day)\b"
)


class References:
    def __init__(self, context: Context, values: Sequence[Value]) -> None:
        """`values` are the document's actors and other entities."""
        self._context, self._values = context, values

    def place(self, value: Value) -> Value:
        if value.span.text.lower() == "here" and (
            filed := dateline_place(self._context.document.text)
        ):
            town = plain(filed).partition(",")[0]
            name = town.title() if town.isupper() else town
            return replace(value, value=name, country=self._context.dateline_country)
        return value

    def person(self, value: Value, others: Sequence[Value]) -> Value:
        """`others` are the same event's: in "Sandu met her", she is not Sandu."""
        words = bare(plain(value.span.text))
        if words.lower() in _PRONOUNS:
            full = self._antecedent(value.span, _PRONOUNS[words.lower()], others)
        elif name := personal_name(words) or (words if _RUN.fullmatch(words) else None):
            full = None if self._is_known(value.span, name) else self._full_name(name)
            full = full if full and self._has_title(full, words.removesuffix(name)) else None
        else:
            return value
        if full is None:
            return value
        named = self._fullest_values.get(full)
        if named and named.span == value.span:
            return value
        label = plain(named.span.text) if named else full
        if label == words and not named:
            return value
        source = named or value
        return replace(
            value,
            value=label,
            country=source.country,
            role=source.role,
            affiliation=source.affiliation,
        )

    def _has_title(self, full: str, before: str) -> bool:
        """ "Mrs Obama" and "former president Clinton" may be the spouse of the one named."""
        title = "".join(before.lower().split()[-1:]).rstrip(".")
        if title in ("", "mr", "ms", "dr"):
            return True
        return any(
            name == full and title in span.text.lower().split() for span, name, _ in self._people
        )

    def _is_known(self, span: Span, name: str) -> bool:
        """ "Jordan" stays a country, also beside a Jim Jordan."""
        return any(
            n.end - n.start == len(name)
            and n.entry.kind in (Kind.COUNTRY, Kind.ORGANISATION, Kind.DEMONYM)
            for n in self._context.names_in(span)
        )

    @cached_property
    def _people(self) -> list[tuple[Span, str, bool]]:
        """Each run of capitals that may be a person: where, the name, and if it has a title."""
        context, found = self._context, []
        for run in _RUN.finditer(context.text):
            span, titled = Span(run[0], *run.span()), personal_name(run[0])
            name = titled or run[0]
            own = Span(name, span.end - len(name), span.end)
            is_placed = any(
                n.entry.kind is not Kind.PLACE or n.end - n.start == len(name)
                for n in context.names_in(own)
            )
            if not _NO_PERSON.search(name) and (titled or not is_placed):
                found.append((span, name, bool(titled)))
        return found

    @cached_property
    def _by_surname(self) -> dict[str, set[str]]:
        names = defaultdict(set)
        for _, name, _ in self._people:
            if " " in name and _ONE_WORD.fullmatch(surname := name.rpartition(" ")[2]):
                names[surname].add(name)
        return names

    def _full_name(self, name: str) -> str | None:
        """None where two people share it."""
        fuller = [
            n
            for n in self._by_surname.get(name.rpartition(" ")[2], ())
            if f" {n}".endswith(f" {name}")
        ]
        shortest = min(fuller, key=len, default=None)
        return shortest if shortest and all(n.endswith(shortest) for n in fuller) else None

    @cached_property
    def _fullest_values(self) -> dict[str, Value]:
        """The first value that gives each full name."""
        named: dict[str, Value] = {}
        for value in sorted(self._values, key=lambda value: (value.span.start, value.property)):
            words = bare(plain(value.span.text))
            if value.value is None:
                named.setdefault(personal_name(words) or words, value)
        return named

    def _antecedent(self, pronoun: Span, gender: str, others: Sequence[Value]) -> str | None:
        """Only where this sentence and the one before name just one person who fits."""
        sentences = self._context.sentences
        at = bisect_right(sentences, pronoun.start, key=lambda sentence: sentence.start) - 1
        start = sentences[max(0, at - 1)].start if sentences else 0
        opening = self._context.document.text.rfind("\n\n", 0, pronoun.start) + 1
        if len(_QUOTE.findall(self._context.text, max(opening, start - 2_000), pronoun.start)) % 2:
            return None  # a speaker means someone else
        first, last = (
            bisect_left(self._people, edge, key=lambda p: p[0].start)
            for edge in (start, pronoun.start)
        )
        fitting = set()
        for span, name, is_titled in self._people[first:last]:
            full = self._full_name(name) or (name if is_titled else None)
            other_gender = any(
                mark.search(span.text) for g, mark in _GENDERS.items() if g != gender
            )
            if full and not other_gender and not any(span.overlap(other.span) for other in others):
                fitting.add(full)
        return fitting.pop() if len(fitting) == 1 else None

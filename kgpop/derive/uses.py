"""How often a class's instances use each property."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import pyoxigraph as ox

from kgpop.namespaces import PREFIXES
from kgpop.sources.presets import Preset
from kgpop.sources.source import BATCH, Bindings, Row, Source, TooHeavyError, iris

_FINEST_SLICE = 2
# Wikidata has each statement again, with its qualifiers and normalised.
_RESTATED = re.compile(r"http://www\.wikidata\.org/prop/(?!direct/)")


@dataclass
class Uses:
    instances: int = 0
    datatypes: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """Statements, by property and their value's datatype; a node's is empty."""
    examples: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Some of each property's values, its first and last in the alphabet among them."""


def count_uses(
    source: Source, preset: Preset, classes: Collection[str], narrower: Collection[str]
) -> Uses:
    """Over the instances of `classes` that are not of a `narrower` one too."""
    uses, members = Uses(), iris(classes)
    # Not every server takes an empty list.
    bindings = {**preset.bindings, "narrower": iris(narrower or [PREFIXES["owl"] + "Nothing"])}
    for start in range(0, len(members), BATCH):
        for row in _in_slices(source, {**bindings, "class": members[start : start + BATCH]}, ""):
            iri = row["property"].value
            if _RESTATED.match(iri):
                continue
            uses.datatypes[iri][row["datatype"].value] += int(row["uses"].value)
            if iri == preset.type_property:
                uses.instances += int(row["items"].value)
            uses.examples[iri] |= {row[end].value for end in ("first", "last") if end in row}
    return uses


def _in_slices(source: Source, bindings: Bindings, prefix: str) -> Iterator[Row]:
    try:
        rows = source.select("derive/uses", {**bindings, "slice": ox.Literal(prefix)})
        yield from (row for row in rows if "property" in row)
    except TooHeavyError:
        if len(prefix) == _FINEST_SLICE:
            raise
        for digit in "0123456789abcdef":
            yield from _in_slices(source, bindings, prefix + digit)

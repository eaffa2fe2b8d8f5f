"""Wikidata's property constraints (P2302) as SHACL."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

import pyoxigraph as ox

from kgpop.derive.facts import local_name
from kgpop.derive.rules import described_as
from kgpop.namespaces import WD
from kgpop.sources.source import Source, iris

INTEGER, VALUE_TYPE = "Q52848401", "Q21510865"
_SINGLE = ("Q19474404", "Q52060874")
_RANGE, _ONE_OF, _NONE_OF, _FORMAT = "Q21510860", "Q21510859", "Q52558054", "Q21502404"
_SUGGESTION, _INSTANCE_OF = WD + "Q62026391", WD + "Q21503252"
_NUMBER = re.compile(r"[+-]?\d{1,30}(?:\.\d{1,30})?", re.ASCII)
# What means the same to PCRE, which Wikidata uses, and to SHACL's engines.
_PORTABLE = re.compile(r"(?:\\[dws.+*?()|/-]|\((?!\?)|[\w\[\]{},|)?*+.:/ -])+", re.ASCII)
# A value read from text has a local node until it is linked, and cannot be judged by its IRI.
_UNLINKED = f'[ sh:not [ sh:pattern "^{WD}" ] ]'


@dataclass
class Constraint:
    kind: str
    qualifiers: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def fetch_constraints(source: Source, properties: Iterable[str]) -> dict[str, list[Constraint]]:
    owners = {described_as(iri): iri for iri in properties if described_as(iri) != iri}
    statements: dict[tuple[str, str, str], Constraint] = {}
    for row in source.for_each("derive/constraints", "term", iris(owners), {}):
        kind = local_name(row["kind"].value)
        key = (owners[row["term"].value], kind, row["statement"].value)
        constraint = statements.setdefault(key, Constraint(kind))
        if "qualifier" in row:
            constraint.qualifiers[local_name(row["qualifier"].value)].append(row["value"].value)
    found = defaultdict(list)
    for (iri, *_), constraint in sorted(statements.items()):
        if _SUGGESTION not in constraint.qualifiers["P2316"]:
            found[iri].append(constraint)
    return found


def shapes_of(iri: str, label: str, constraints: Iterable[Constraint]) -> Iterator[str]:
    """Turtle blank nodes. Constraints on an item's other statements do not bind a sentence."""
    for constraint in constraints:
        for rule, wording in _rules(constraint):
            message = ox.Literal(f"{label} {wording}, by Wikidata's constraint")
            yield f"[ a sh:PropertyShape ; sh:path <{iri}> ; {rule} ; sh:message {message} ]"


def _rules(constraint: Constraint) -> Iterator[tuple[str, str]]:
    kind, qualifiers = constraint.kind, constraint.qualifiers
    items, classes = (" ".join(map(str, iris(qualifiers[name]))) for name in ("P2305", "P2308"))
    if kind in _SINGLE and not qualifiers["P4155"]:  # a separator allows several
        yield "sh:maxCount 1", "takes one value"
    elif kind == _RANGE:
        for name, rule, side in (("P2313", "min", "least"), ("P2312", "max", "most")):
            for bound in map(Decimal, filter(_NUMBER.fullmatch, qualifiers[name][:1])):
                yield f"sh:{rule}Inclusive {bound:f}", f"is at {side} {bound:f}"
    elif kind == _ONE_OF and items:
        yield f"sh:or ( {_UNLINKED} [ sh:in ( {items} ) ] )", "takes only listed items"
    elif kind == _NONE_OF and items:
        yield f"sh:not [ sh:in ( {items} ) ]", "cannot take this item"
    elif kind == VALUE_TYPE and classes and qualifiers["P2309"] in ([], [_INSTANCE_OF]):
        typed = (
            "[ sh:path ( wdt:P31 [ sh:zeroOrMorePath wdt:P279 ] ) ; sh:qualifiedMinCount 1 ; "
            f"sh:qualifiedValueShape [ sh:in ( {classes} ) ] ]"
        )
        untyped = "[ sh:path wdt:P31 ; sh:maxCount 0 ]"
        yield f"sh:or ( {_UNLINKED} {untyped} {typed} )", "takes another type of item"
    elif kind == _FORMAT:
        for pattern in filter(_is_portable, qualifiers["P1793"][:1]):
            yield f"sh:pattern {ox.Literal(f'^({pattern})$')}", f"has the form {pattern}"


def _is_portable(pattern: str) -> bool:
    try:
        re.compile(pattern)
    except re.error:
        return False
    return bool(_PORTABLE.fullmatch(pattern)) and not re.search(r"[+*?}]\+|\{,|\{\D|\[\[", pattern)

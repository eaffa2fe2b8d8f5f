"""Asking a graph the queries in queries/, a batch of values at a time."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.namespaces import PREFIXES
from kgpop.resources import query_text

Bound = ox.NamedNode | ox.Literal
Bindings = Mapping[str, Bound | Sequence[Bound]]

BATCH = 200
_DECLARED = PREFIXES | {
    "foaf": "http://xmlns.com/foaf/0.1/",
    "p": "http://www.wikidata.org/prop/",
    "pq": "http://www.wikidata.org/prop/qualifier/",
    "ps": "http://www.wikidata.org/prop/statement/",
    "sdo": "https://schema.org/",
    "wikibase": "http://wikiba.se/ontology#",
}
_PARAMETER = re.compile(r"VALUES \?(\w+) \{ UNDEF \}|\$(\w+)")
_COMMENT = re.compile(r"^\s*#.*\n", re.MULTILINE)


class Term(NamedTuple):
    value: str
    is_iri: bool = False
    datatype: str = ""
    language: str = ""


Row = dict[str, Term]


class TooHeavyError(KgpopError):
    """The graph could not answer in full. A smaller query may do."""


def iris(written: Iterable[str]) -> list[Bound]:
    """Those that can stand in a query, sorted, so that a cache sees the same query again."""
    terms: list[Bound] = []
    for iri in sorted(set(written)):
        try:
            terms.append(ox.NamedNode(iri))
        except ValueError:
            continue
    return terms


def bind(name: str, bindings: Bindings) -> str:
    """`$x` and `VALUES ?x { UNDEF }` take terms, which are serialised and never pasted in."""

    def serialised(match: re.Match[str]) -> str:
        bound = bindings[match[1] or match[2]]
        terms = list(map(str, bound if isinstance(bound, Sequence) else [bound]))
        return f"VALUES ?{match[1]} {{ {' '.join(terms)} }}" if match[1] else ", ".join(terms)

    return _PARAMETER.sub(serialised, _COMMENT.sub("", query_text(name)))


def prologue(name: str) -> str:
    used = set(re.findall(r"(\w+):", _COMMENT.sub("", query_text(name))))
    return "".join(f"PREFIX {p}: <{iri}>\n" for p, iri in _DECLARED.items() if p in used)


class Source(ABC):
    name: str
    prefixes: Mapping[str, str]
    event_classes: Sequence[str] = ()
    """Those of its ontologies, for a kgpop store."""

    @abstractmethod
    def stream(self, query: str, bindings: Bindings) -> Iterator[Row]:
        """Every row of the named query, or a TooHeavyError."""

    def select(self, query: str, bindings: Bindings) -> list[Row]:
        return list(self.stream(query, bindings))

    def for_each(
        self, query: str, variable: str, values: Sequence[Bound], bindings: Bindings
    ) -> Iterator[Row]:
        """The rows for all `values`. A batch that is too heavy is halved."""
        waiting = [values[start : start + BATCH] for start in range(0, len(values), BATCH)]
        while waiting:
            batch = waiting.pop()
            try:
                yield from self.select(query, {**bindings, variable: batch})
            except TooHeavyError:
                if len(batch) == 1:
                    raise
                waiting += batch[: len(batch) // 2], batch[len(batch) // 2 :]


@dataclass
class LocalSource(Source):
    graph: ox.Store
    name: str
    prefixes: Mapping[str, str]
    event_classes: Sequence[str] = ()

    def stream(self, query: str, bindings: Bindings) -> Iterator[Row]:
        answer = self.graph.query(
            prologue(query) + bind(query, bindings), use_default_graph_as_union=True
        )
        solutions = cast(ox.QuerySolutions, answer)
        names = [variable.value for variable in solutions.variables]
        return (
            {name: as_term(term) for name, term in zip(names, row, strict=True) if term is not None}
            for row in solutions
        )


def as_term(term: object) -> Term:
    if isinstance(term, ox.Literal):
        return Term(term.value, False, term.datatype.value, term.language or "")
    return Term(term.value, True) if isinstance(term, ox.NamedNode) else Term(str(term))

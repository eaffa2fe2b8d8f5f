"""A query's answer, as Python values or written out."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

import pyoxigraph as ox

from kgpop.graph.queries import Results
from kgpop.namespaces import XSD

if TYPE_CHECKING:
    import rdflib

Cell = str | int | float | bool | None
_NUMBERS = {
    XSD + "integer": int,
    XSD + "decimal": float,
    XSD + "double": float,
    XSD + "float": float,
}
_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True, slots=True)
class Table:
    """Rows that are read once, as they come."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]


class _Dated(str):
    """A date's text: "-0043-03-15" is no formula."""


def cell(term: object) -> Cell:
    """Numbers and booleans as such; IRIs, dates and all else as text."""
    if not isinstance(term, ox.Literal):
        return None if term is None else getattr(term, "value", str(term))
    datatype = term.datatype.value
    if datatype == XSD + "boolean":
        return term.value == "true"
    if (
        datatype.startswith((XSD + "date", XSD + "gYear"))
        and term.value.lstrip("-").strip("0123456789-:TZ") == ""
    ):
        return _Dated(term.value)
    try:
        return _NUMBERS.get(datatype, str)(term.value)  # type: ignore[no-any-return]
    except ValueError:
        return term.value


def to_table(results: Results) -> Table:
    if isinstance(results, ox.QueryBoolean):
        return Table(["answer"], [[bool(results)]])
    if isinstance(results, ox.QueryTriples):
        return Table(
            ["subject", "predicate", "object"], ([*map(cell, triple)] for triple in results)
        )
    return Table(
        [variable.value for variable in results.variables], ([*map(cell, row)] for row in results)
    )


def to_dicts(table: Table) -> Iterator[dict[str, Any]]:
    return (dict(zip(table.columns, row, strict=True)) for row in table.rows)


def write_csv(table: Table, output: IO[bytes]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    stream = io.TextIOWrapper(output, "utf-8", newline="")
    try:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(map(_inert, table.columns))
        writer.writerows(map(_inert, row) for row in table.rows)
    finally:
        stream.detach()


def _inert(value: Cell) -> Cell:
    if type(value) is not str:
        return value
    value = value.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{value}" if value.lstrip(" \n").startswith(_FORMULA_MARKS) else value


def to_rdflib(triples: Iterable[ox.Triple]) -> "rdflib.Graph":
    from rdflib import Graph

    from kgpop.namespaces import PREFIXES

    graph = Graph(bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    return graph.parse(data=ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES), format="nt")

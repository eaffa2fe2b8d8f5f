"""SHACL validation: by the fast `shacl` package, or by pySHACL where that has no wheel."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from kgpop.errors import KgpopError
from kgpop.namespaces import shorten


@dataclass(frozen=True, slots=True)
class Violation:
    """`node` and `path` are IRIs; `value` is an IRI or a literal's text."""

    node: str
    path: str | None
    value: str | None
    message: str
    shape: str | None = None
    """The shape that failed, where it has an IRI."""

    def __str__(self) -> str:
        found = f"{shorten(self.path or '')} {shorten(self.value or '')!s:.80}".strip()
        return f"{self.node}: {self.message}" + (f" ({found})" if found else "")


Validator = Callable[[str], list[Violation]]


def make_validator(shapes: str, engine: str | None = None) -> Validator:
    """A function from N-Triples to their violations. Warnings and infos are not violations."""
    engine = engine or ("shacl" if find_spec("shacl") else "pyshacl")
    check = {"shacl": _fast, "pyshacl": _portable}[engine](shapes)
    return lambda triples: sorted(set(check(triples)), key=str)


def _default_message(component: str, path: str | None) -> str:
    constraint = component.rpartition("#")[2].removesuffix("ConstraintComponent")
    on_path = f" on {shorten(path)}" if path else ""
    return f"fails sh:{constraint[0].lower()}{constraint[1:]}{on_path}"


def _fast(shapes: str) -> Validator:
    import shacl

    def iri(term: str | None) -> str | None:
        return term[1:-1] if term and re.fullmatch("<[^<>]*>", term) else None

    def read(result: shacl.Result) -> Violation:
        path = iri(result.path)
        message = result.message or _default_message(result.component, path)
        node = iri(result.focus_node) or result.focus_node
        return Violation(node, path, result.value_plain, message, iri(result.source_shape))

    def check(triples: str) -> list[Violation]:
        try:
            results = compiled.validate_text(triples, "ntriples").results
        except ValueError as error:
            raise KgpopError(f"the shapes cannot be checked: {error}") from error
        return [read(r) for r in results if r.severity == "Violation"]

    try:
        compiled = shacl.Shapes.from_text(shapes, "ntriples")
    except ValueError as error:
        raise KgpopError(f"the shapes are not valid SHACL: {error}") from error
    return check


def _portable(shapes: str) -> Validator:
    import pyshacl
    from pyshacl.errors import ReportableRuntimeError
    from rdflib import SH, Graph, URIRef

    logging.getLogger("rdflib.term").setLevel(logging.ERROR)  # it warns of each BCE date
    compiled = Graph().parse(data=shapes, format="nt")
    written = set(compiled.objects(None, SH.message))

    def iri(term: object) -> str | None:
        return str(term) if isinstance(term, URIRef) else None

    def read(report: Graph, result: Any) -> Violation:
        facts = dict(report.predicate_objects(result))
        path, value, message = (
            iri(facts.get(SH.resultPath)),
            facts.get(SH.value),
            facts.get(SH.resultMessage),
        )
        component = str(facts[SH.sourceConstraintComponent])
        return Violation(
            str(facts[SH.focusNode]),
            path,
            None if value is None else str(value),
            str(message) if message in written else _default_message(component, path),
            iri(facts.get(SH.sourceShape)),
        )

    def check(triples: str) -> list[Violation]:
        data = Graph().parse(data=triples, format="nt")
        try:
            report = pyshacl.validate(data, shacl_graph=compiled, inference="none", inplace=True)[1]
        except (ReportableRuntimeError, TypeError) as error:
            report = error
        if not isinstance(report, Graph):
            raise KgpopError(f"the shapes cannot be checked: {report}")
        results = report.objects(None, SH.result)
        return [
            read(report, r) for r in results if report.value(r, SH.resultSeverity) == SH.Violation
        ]

    return check

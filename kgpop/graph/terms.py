"""RDF terms in N-Triples syntax, which both the validator and the store read directly."""

import hashlib
from decimal import Decimal
from functools import lru_cache

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.namespaces import PREFIXES, XSD, expand
from kgpop.periods import Period, iso

DEFAULT_BASE = "urn:kgpop:data:"
Fact = tuple[str, str | None]


class Vocabulary:
    def __init__(self, prefix: str) -> None:
        self._namespace = PREFIXES[prefix]

    def __getattr__(self, name: str) -> str:
        term = f"<{self._namespace}{name.removesuffix('_')}>"
        setattr(self, name, term)
        return term


KG, DCT, OWL, PROV, RDF, RDFS, SCHEMA, WDT = map(
    Vocabulary, ("kg", "dct", "owl", "prov", "rdf", "rdfs", "schema", "wdt")
)
_PRECISION_TYPES = {"day": "date", "month": "gYearMonth", "year": "gYear"}


def text(value: str | None, language: str | None = None) -> str | None:
    if value is None:
        return None
    if language is None and value.isalnum() and value.isascii():  # most are codes and keywords
        return f'"{value}"'
    return str(ox.Literal(value, language=language))


def typed(lexical: object, datatype: str) -> str:
    """Only for lexical forms that kgpop made; users' text goes through `text`."""
    return f'"{lexical}"^^<{XSD}{datatype}>'


def number(value: float | None, datatype: str | None = None) -> str | None:
    if value is None:
        return None
    if type(value) is int and datatype is None:
        return typed(value, "integer")
    exact = Decimal(repr(value))
    if not exact.is_finite():
        return text(repr(value))
    if exact == int(exact) and datatype != "decimal":
        return typed(int(exact), "integer")
    return typed(f"{exact:f}", "decimal")


def calendar_date(period: Period) -> str:
    return typed(period, _PRECISION_TYPES[period.precision])


def period_facts(period: Period) -> list[Fact]:
    return [
        (KG.earliest, typed(iso(period.earliest), "date")),
        (KG.latest, typed(iso(period.latest), "date")),
        (KG.precision, text(period.precision)),
    ]


@lru_cache(maxsize=4096)
def iri(written: str) -> str | None:
    """A CURIE or an absolute IRI as a term; None for anything else."""
    try:
        absolute = written.startswith(("http://", "https://", "urn:"))
        return str(ox.NamedNode(written if absolute else expand(written) or ""))
    except ValueError:
        return None


def mint(base: str, kind: str, *content: object) -> str:
    """The IRI of a node, made from its content. Stores rely on this never changing."""
    key = "\x1f".join("" if part is None else str(part) for part in content)
    return f"<{base}{kind}/{hashlib.sha256(key.encode()).hexdigest()[:24]}>"


def check_base(base: str) -> str:
    if not base.endswith(("/", "#", ":")) or iri(base + "event/0") != f"<{base}event/0>":
        raise KgpopError(
            f"--base {base} must be an IRI that ends in / or #, like https://example.org/events/"
        )
    return base


def node(term: str) -> ox.NamedNode:
    return ox.NamedNode(term[1:-1])


def describe(subject: str, facts: list[Fact]) -> str:
    """N-Triples for the facts that are known."""
    return "".join([f"{subject} {predicate} {value} .\n" for predicate, value in facts if value])

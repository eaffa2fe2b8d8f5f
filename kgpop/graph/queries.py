"""Running SPARQL: saved queries, their parameters, and no way out to the network."""

import os
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import cast

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.files import StrPath, read_text
from kgpop.gazetteer import INTERNATIONAL, countries_by_code, find_names, organisations
from kgpop.graph.terms import iri, text, typed
from kgpop.namespaces import PREFIXES
from kgpop.periods import Period, iso
from kgpop.resources import QUERIES, query_text

# A parameter is a line that is SPARQL in its own right:  VALUES ?from { UNDEF }  # first day
_PARAMETER = re.compile(
    r"VALUES\s+[?$](\w+)\s*\{\s*UNDEF\s*\}"
    r"(?:[ \t]*#[ \t]*(first day|last day|number|country|text)\b)?",
    re.IGNORECASE,
)

Results = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples


def saved_queries() -> dict[str, tuple[str, list[str]]]:
    """Each saved query's description and parameters."""
    texts = {path.stem: read_text(path) for path in sorted(QUERIES.glob("*.rq"))}
    return {
        name: (
            sparql.partition("\n")[0].lstrip("# "),
            list(dict.fromkeys(m[1] for m in _PARAMETER.finditer(sparql))),
        )
        for name, sparql in texts.items()
    }


def prepare(source: StrPath, parameters: Mapping[str, object]) -> str:
    """The SPARQL of a saved name, a file or a query itself, with its parameters bound."""
    if source in saved_queries():
        sparql = query_text(str(source))
    elif os.path.isfile(source):
        sparql = read_text(source)
    elif isinstance(source, str) and re.search(r"\s|\{", source.strip()):
        sparql = source
    else:
        raise KgpopError(
            f'no query or file "{source}". The saved queries are: {", ".join(saved_queries())}.'
        )
    _refuse_fetching(sparql)
    names = list(dict.fromkeys(match[1] for match in _PARAMETER.finditer(sparql)))
    if unknown := [name for name in parameters if name not in names]:
        offered = ", ".join(names) or f"none (declare one with: VALUES ?{unknown[0]} {{ UNDEF }})"
        raise KgpopError(f'the query has no parameter "{unknown[0]}"; it has: {offered}')

    def bind(match: re.Match[str]) -> str:
        name, kind = match[1], (match[2] or "").lower()
        if parameters.get(name) is None:
            return match[0]
        term = _TERMS[kind](str(parameters[name]).strip())
        if term is None:
            raise KgpopError(f"{name}={parameters[name]} is not {_EXPECTED[kind]}")
        return f"VALUES ?{name} {{ {term} }}" + (" #" if kind else "")

    return _PARAMETER.sub(bind, sparql)


def run(graph: ox.Store, sparql: str) -> Results:
    return graph.query(sparql, prefixes=PREFIXES)


def select(
    graph: ox.Store, name: str, among: Iterable[ox.NamedNode] = ()
) -> Iterator[ox.QuerySolution]:
    """Run one of kgpop's own queries, with its one parameter bound to each of `among`."""
    terms = " ".join(map(str, among))
    solutions = run(
        graph, _PARAMETER.sub(lambda m: f"VALUES ?{m[1]} {{ {terms} }}", query_text(name))
    )
    return cast(ox.QuerySolutions, solutions)


def _refuse_fetching(sparql: str) -> None:
    """Spoiling each "service" leaves names and strings valid, and only the keyword invalid."""
    tag = secrets.token_hex(8)
    spoiled = re.sub(r"(?i)service", lambda word: word[0][:2] + tag + word[0][2:], sparql)
    try:
        ox.Store().query(spoiled, prefixes=PREFIXES)
    except SyntaxError as error:
        hint = " (or it uses SERVICE, which kgpop never runs)" if tag in spoiled else ""
        raise KgpopError(f"not a valid SPARQL query{hint}: {str(error)[:300]}") from error
    except RuntimeError as error:
        raise KgpopError(f"the query cannot be run: {error}") from error


def _day(end: str) -> Callable[[str], str | None]:
    def term(written: str) -> str | None:
        period = Period.parse(written)
        return typed(iso(getattr(period, end)), "date") if period else None

    return term


def _number(written: str) -> str | None:
    with suppress(InvalidOperation):
        if (number := Decimal(written)).is_finite() and abs(number.adjusted()) < 18:
            return typed(f"{number:f}", "decimal" if "." in f"{number:f}" else "integer")
    return None


def _country(written: str) -> str | None:
    bodies = {body.code: body for body in organisations().values()}
    if written.upper() in countries_by_code() or written.upper() in bodies:
        body = bodies.get(written.upper())
        return text(written.upper()) if not body or body.country == INTERNATIONAL else None
    for name in (*find_names(written), *find_names(written.lower())):
        if (name.start, name.end) == (0, len(written)) and name.entry.wikidata:
            return text(
                name.entry.organisation.code if name.entry.organisation else name.entry.country
            )
    return None


def _guessed(written: str) -> str | None:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", written):
        return _day("earliest")(written)
    is_number = re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", written)
    return (
        (is_number and _number(written))
        or iri(written.removeprefix("<").removesuffix(">"))
        or text(written)
    )


def _text(written: str) -> str | None:
    """A CURIE is compared as the IRI that it stands for."""
    return text((iri(written.removeprefix("<").removesuffix(">")) or f"<{written}>")[1:-1])


_TERMS: dict[str, Callable[[str], str | None]] = {
    "first day": _day("earliest"),
    "last day": _day("latest"),
    "number": _number,
    "country": _country,
    "text": _text,
    "": _guessed,
}
_DATE = "a date like 2025, 2025-03 or 2025-03-12"
_EXPECTED = {
    "first day": _DATE,
    "last day": _DATE,
    "": _DATE,
    "number": "a number",
    "country": "a known country or body, like KEN, Kenya or UN",
}

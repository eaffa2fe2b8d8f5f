"""Ontologies: built in, from Turtle, or from a YAML codebook."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgpop.errors import KgpopError
from kgpop.events import Labelled
from kgpop.files import read_text
from kgpop.ontology.codebook import parse_codebook, to_turtle
from kgpop.ontology.model import EventClass, Ontology, Property, Query, Range
from kgpop.ontology.turtle import from_turtle
from kgpop.resources import ONTOLOGIES

__all__ = [
    "BUILT_IN",
    "EventClass",
    "Ontology",
    "OntologySource",
    "OntologySources",
    "Property",
    "Query",
    "Range",
    "derive",
    "from_turtle",
    "load_ontologies",
    "load_ontology",
    "looked_for",
    "shipped_names",
    "show",
]

if TYPE_CHECKING:
    from kgpop.api import derive

BUILT_IN = ("cameo", "wikidata")
"""The built-in model's ontologies. Stores and models know them by name, so no file may take one."""
OntologySource = str | PathLike[str] | Ontology
OntologySources = OntologySource | Sequence[OntologySource]


def shipped_names() -> list[str]:
    return sorted(path.stem for path in ONTOLOGIES.glob("*.ttl"))


def load_ontology(source: OntologySource) -> Ontology:
    """Load a shipped ontology by name, or a .ttl or .yaml file, which is named after the file."""
    if isinstance(source, Ontology):
        return source
    if isinstance(source, str) and source.lower() in shipped_names():
        return _shipped(source.lower())
    path = Path(source)
    if not path.is_file():
        raise KgpopError(
            f'no ontology "{source}". Give a .ttl or .yaml file, '
            f"or one of: {', '.join(shipped_names())}."
        )
    text = read_text(path)
    if path.suffix.lower() in (".yaml", ".yml"):
        try:
            text = to_turtle(path.stem, parse_codebook(text), load_ontologies(shipped_names()))
        except KgpopError as error:
            raise KgpopError(f"{path}: {error}") from error
    ontology = from_turtle(path.stem, text)
    if path.stem.lower() in BUILT_IN and ontology != _shipped(path.stem.lower()):
        raise KgpopError(f"{path} would be taken for the built-in ontology of that name; rename it")
    return ontology


def load_ontologies(sources: OntologySources) -> list[Ontology]:
    single = isinstance(sources, str | PathLike | Ontology)
    found: dict[str, Ontology] = {}
    for ontology in map(load_ontology, [sources] if single else sources):  # type: ignore[arg-type]
        if found.setdefault(ontology.name, ontology) != ontology:
            raise KgpopError(f"two ontologies are named {ontology.name}; rename one of the files")
    return list(found.values())


def show(*sources: OntologySource) -> list[Query]:
    """The class-property queries of the given ontologies, by default the built-in ones."""
    return [
        query for ontology in load_ontologies(sources or BUILT_IN) for query in ontology.queries()
    ]


def looked_for(text: Labelled, ontologies: Sequence[Ontology]) -> list[Ontology]:
    """Those of `ontologies` that a text names; if it names none, those that its labels use."""
    if text.ontologies:
        return [ontology for ontology in ontologies if ontology.name in text.ontologies]
    used = [o for o in ontologies if any(m.event_class in o.classes for m in text.mentions)]
    return used or list(ontologies)


@cache
def _shipped(name: str) -> Ontology:
    return from_turtle(name, read_text(ONTOLOGIES / f"{name}.ttl"))


def __getattr__(name: str) -> Any:
    """`derive` reads stores and endpoints, which this package otherwise knows nothing of."""
    if name != "derive":
        raise AttributeError(f"module 'kgpop.ontology' has no attribute {name!r}")
    return import_module("kgpop.api").derive

"""kgpop reads text and fills an RDF graph with the events it reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kgpop.errors import KgpopError
from kgpop.resources import VERSION

if TYPE_CHECKING:
    from kgpop import ontology
    from kgpop.api import (
        dataset,
        eval,
        export,
        extract,
        forget,
        lexicon,
        link,
        link_index,
        link_names,
        load,
        populate,
        push,
        query,
        rdflib_graph,
        teach,
        train,
        validate,
    )
    from kgpop.events import Document, Failed, Labelled, Mention, Span, Unreadable, Value

__version__ = VERSION
__all__ = [
    "Document",
    "Failed",
    "KgpopError",
    "Labelled",
    "Mention",
    "Span",
    "Unreadable",
    "Value",
    "dataset",
    "eval",
    "export",
    "extract",
    "forget",
    "lexicon",
    "link",
    "link_index",
    "link_names",
    "load",
    "ontology",
    "populate",
    "push",
    "query",
    "rdflib_graph",
    "teach",
    "train",
    "validate",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `kgpop --help` loads no library of weight."""
    if name == "ontology":
        return import_module("kgpop.ontology")
    if name not in __all__:
        raise AttributeError(f"module 'kgpop' has no attribute {name!r}")
    return getattr(import_module("kgpop.events" if name[0].isupper() else "kgpop.api"), name)


def __dir__() -> list[str]:
    return __all__

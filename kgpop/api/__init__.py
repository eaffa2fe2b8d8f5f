"""Each command as a function, with the same name and defaults."""

from kgpop.api.codebooks import lexicon, teach
from kgpop.api.graph import (
    export,
    extract,
    load,
    populate,
    query,
    query_table,
    rdflib_graph,
    validate,
)
from kgpop.api.learning import dataset, derive, train
from kgpop.api.scoring import eval

__all__ = [
    "dataset",
    "derive",
    "eval",
    "export",
    "extract",
    "lexicon",
    "load",
    "populate",
    "query",
    "query_table",
    "rdflib_graph",
    "teach",
    "train",
    "validate",
]

"""Each command as a function, with the same name and defaults."""

from kgpop.api.codebooks import lexicon, teach
from kgpop.api.curating import forget, link, link_index, link_names
from kgpop.api.graph import (
    extract,
    load,
    populate,
    query,
    query_table,
    rdflib_graph,
    validate,
)
from kgpop.api.handing import export, push
from kgpop.api.learning import dataset, derive, train
from kgpop.api.scoring import eval

__all__ = [
    "dataset",
    "derive",
    "eval",
    "export",
    "extract",
    "forget",
    "lexicon",
    "link",
    "link_index",
    "link_names",
    "load",
    "populate",
    "push",
    "query",
    "query_table",
    "rdflib_graph",
    "teach",
    "train",
    "validate",
]

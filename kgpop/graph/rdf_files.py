"""RDF files from anywhere, as triples of one graph."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.files import inner_suffix, unpacked


def read_rdf(path: Path, prefixes: dict[str, str] | None = None) -> Iterator[ox.Quad]:
    """The file's own prefixes are added to `prefixes`."""
    suffix = inner_suffix(path)
    form = ox.RdfFormat.from_extension("rdf" if suffix == ".owl" else suffix[1:])
    if form is None:
        raise KgpopError(f"{path} is not named as RDF: use .ttl, .nt, .jsonld, .rdf, .nq or .trig")
    with unpacked(path) as stream:
        if stream.peek(3).startswith(codecs.BOM_UTF8):  # type: ignore[attr-defined]
            stream.read(3)
        parser = ox.parse(stream, form, base_iri=path.resolve().as_uri(), rename_blank_nodes=True)
        yield from (ox.Quad(quad.subject, quad.predicate, quad.object) for quad in parser)
        if prefixes is not None:
            prefixes |= parser.prefixes

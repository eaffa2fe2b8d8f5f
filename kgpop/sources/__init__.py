"""Someone's graph, wherever it is: an endpoint, RDF files or a store."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.files import STORE_MARK, StrPath
from kgpop.graph.rdf_files import read_rdf
from kgpop.graph.store import Store
from kgpop.progress import Progress
from kgpop.sources.endpoint import Access, Endpoint
from kgpop.sources.presets import PRESETS
from kgpop.sources.source import LocalSource, Source

__all__ = ["Access", "Source", "open_source"]


@contextmanager
def open_source(places: Sequence[StrPath], access: Access, progress: Progress) -> Iterator[Source]:
    """One URL, preset's name or store, or any number of RDF files."""
    if not places:
        raise KgpopError("name the graph: an endpoint's URL, RDF files or a store")
    paths = [Path(place).expanduser() for place in places]
    public = {name: preset.endpoint for name, preset in PRESETS.items() if not Path(name).exists()}
    written = [public.get(str(place).lower()) or str(place) for place in places]
    urls = [place for place in written if place.lower().startswith(("http://", "https://"))]
    if len(places) > 1 and (urls or any(path.is_dir() for path in paths)):
        raise KgpopError("several sources must all be RDF files; give one endpoint or store alone")
    if urls:
        with closing(Endpoint(urls[0], access, progress)) as endpoint:
            yield endpoint
        endpoint.tell_of_cache()
    elif (paths[0] / STORE_MARK).exists():
        store = Store(paths[0])
        ontologies = store.ontologies()
        prefixes = {prefix: iri for o in ontologies for prefix, iri in o.prefixes.items()}
        classes = [c.iri for o in ontologies for c in o.classes.values()]
        with store.reading() as graph:
            yield LocalSource(graph, paths[0].resolve().name, prefixes, classes)
    elif (paths[0] / "CURRENT").exists():
        yield LocalSource(ox.Store.read_only(str(paths[0])), paths[0].resolve().name, {})
    else:
        if missing := [path for path in paths if not path.is_file()]:
            raise KgpopError(f"{missing[0]} is not an endpoint's URL, an RDF file or a store")
        progress.update(None, "reading the graph")
        prefixes = {}
        # On disk, since a dump may not fit in memory.
        with tempfile.TemporaryDirectory(prefix="kgpop-", ignore_cleanup_errors=True) as folder:
            graph = ox.Store(folder)
            graph.bulk_extend(chain.from_iterable(read_rdf(path, prefixes) for path in paths))
            yield LocalSource(graph, ", ".join(path.name for path in paths), prefixes)

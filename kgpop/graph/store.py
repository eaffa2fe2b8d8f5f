"""A store: a folder with the Oxigraph database, the documents' texts and the ontologies used."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import filterfalse
from pathlib import Path

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.files import STORE_MARK, StrPath, read_text, replacing
from kgpop.graph import snapshots
from kgpop.graph.terms import DEFAULT_BASE, KG, RDFS, check_base, mint, node
from kgpop.ontology import BUILT_IN, Ontology, from_turtle, load_ontology

FORMAT = 1
_PUBLISH_SECONDS = 20


class StoreBusyError(KgpopError):
    pass


class Store:
    """A store's settings, which any process may read at any time."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        if not (self.path / STORE_MARK).is_file():
            raise KgpopError(
                f"no store at {path}. Make one with `kgpop populate`, or name yours with --store."
            )
        try:
            mark = json.loads(read_text(self.path / STORE_MARK))
            if mark["format"] > FORMAT:
                raise KgpopError(
                    f"{path} has store format {mark['format']}; this kgpop reads "
                    f"{FORMAT}. Upgrade kgpop."
                )
            self.base: str = mark["base"]
        except (ValueError, KeyError, TypeError) as error:
            raise KgpopError(f"{self.path / STORE_MARK} is damaged: {error}") from error
        self.unpublished = self.path / "unpublished"
        self.snapshots = self.path / "snapshots"

    @classmethod
    def create_or_open(cls, path: StrPath, base: str | None = None) -> "Store":
        folder = Path(path)
        if not (folder / STORE_MARK).exists():
            if folder.is_file() or any(not item.name.startswith(".") for item in folder.glob("*")):
                raise KgpopError(f"{path} exists and is not a kgpop store. Choose another --store.")
            mark = {"format": FORMAT, "base": check_base(base or DEFAULT_BASE)}
            with replacing(folder / STORE_MARK) as stream:
                stream.write(json.dumps(mark).encode())
        store = cls(path)
        if base and base != store.base:
            raise KgpopError(f"{path} was made with the base {store.base}, which cannot change")
        return store

    def ontologies(self) -> list[Ontology]:
        return [
            load_ontology(file.stem)
            if file.stem in BUILT_IN
            else from_turtle(file.stem, read_text(file))
            for file in sorted((self.path / "ontologies").glob("*.ttl"))
        ]

    def text(self, document: str) -> str:
        """The whole text of the document with this IRI."""
        with closing(sqlite3.connect(self.path / "texts.sqlite")) as texts:
            row = texts.execute("SELECT text FROM texts WHERE document = ?", (document,)).fetchone()
        if row is None:
            raise KgpopError(f"{self.path} holds no document {document}")
        return zlib.decompress(row[0]).decode()

    @contextmanager
    def reading(self) -> Iterator[ox.Store]:
        """A consistent view, also while another process writes."""
        if self.unpublished.exists() or not snapshots.exists(self.snapshots):
            # If the writer was killed, what it stored last is in no snapshot yet.
            with suppress(StoreBusyError, PermissionError), self.writing():
                pass
        with snapshots.latest(self.snapshots) as graph:
            yield graph

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        writer = Writer(self)
        try:
            yield writer
        finally:
            writer.close()


class Writer:
    """The one process that may change a store. A kill loses only the `commit` under way."""

    def __init__(self, store: Store) -> None:
        self.store = store
        if snapshots.exists(store.snapshots) and not (store.path / "graph" / "CURRENT").exists():
            raise KgpopError(
                f"{store.path} has lost its database. Copy the graph folder of the last of its "
                "snapshots back in its place."
            )
        try:
            self._graph = ox.Store(store.path / "graph")
        except OSError as error:
            if "lock" in str(error).lower():
                raise StoreBusyError(
                    f"another run is writing to {store.path}. Wait for it, or choose "
                    "another --store."
                ) from error
            raise
        self._texts = sqlite3.connect(store.path / "texts.sqlite", check_same_thread=False)
        self._texts.execute(
            "CREATE TABLE IF NOT EXISTS texts (document TEXT PRIMARY KEY, text BLOB NOT NULL)"
        )
        self._published = time.monotonic()
        if not snapshots.exists(store.snapshots):
            self._publish()

    def register(self, ontologies: Sequence[Ontology]) -> None:
        """Put the ontologies' own triples in the graph, once."""
        known = {ontology.name: ontology for ontology in self.store.ontologies()}
        for ontology in ontologies:
            if ontology.name not in known:
                self.commit(self._ontology_triples(ontology))
                with replacing(self.store.path / "ontologies" / f"{ontology.name}.ttl") as stream:
                    stream.write(ontology.turtle.encode())
            elif _meaning(known[ontology.name]) != _meaning(ontology):
                raise KgpopError(
                    f"{self.store.path} already has an ontology named {ontology.name}, with other "
                    "classes or properties. Rename the file, or choose another --store."
                )

    def has(self, term: str) -> bool:
        return any(self._graph.quads_for_pattern(node(term), None, None, ox.DefaultGraph()))

    def is_done(self, document: str, ontology: str) -> bool:
        return ox.Quad(node(document), node(KG.readFor), ox.Literal(ontology)) in self._graph

    def commit(self, triples: str, texts: Iterable[tuple[str, str]] = ()) -> None:
        """All of `triples` or none. Texts go first, so no document is ever without its own."""
        self.store.unpublished.touch()
        with self._texts:
            rows = ((node(term).value, zlib.compress(words.encode())) for term, words in texts)
            self._texts.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)
        # As atomic as `load` in Oxigraph 0.5, and a third cheaper. Each term was checked when made.
        self._graph.bulk_load(triples, ox.RdfFormat.N_TRIPLES, lenient=True)
        if time.monotonic() - self._published > _PUBLISH_SECONDS:
            self._publish()

    def close(self) -> None:
        try:
            if self.store.unpublished.exists():
                self._publish()
                self.store.unpublished.unlink()
        finally:
            self._texts.close()
            del self._graph  # releases Oxigraph's lock

    def _publish(self) -> None:
        snapshots.publish(self._graph, self.store.snapshots)
        self._published = time.monotonic()

    def _ontology_triples(self, ontology: Ontology) -> str:
        blank: dict[object, str] = {}

        def term(part: object) -> str:
            if isinstance(part, ox.BlankNode):
                return blank.setdefault(
                    part, mint(self.store.base, "ontology", ontology.name, len(blank))
                )
            return str(part)

        def relabels(quad: ox.Quad) -> bool:
            """A second label on a term that two ontologies share would double queries' rows."""
            labels = self._graph.quads_for_pattern(quad.subject, quad.predicate, None)
            return quad.predicate == node(RDFS.label) and any(labels)

        quads = filterfalse(relabels, ox.parse(ontology.turtle, ox.RdfFormat.TURTLE))
        unwanted = {ox.NamedNode(p.iri) for p in ontology.properties.values() if p.identifier}
        return "".join(
            f"{term(q.subject)} {q.predicate} {term(q.object)} .\n"
            for q in quads
            if q.subject not in unwanted
        )


def _meaning(ontology: Ontology) -> set[tuple[str, ...]]:
    """Rewording a definition does not make another ontology."""
    return {
        (q.event_class.id, q.event_class.iri, q.property.id, q.property.iri, q.property.range)
        for q in ontology.queries()
    }

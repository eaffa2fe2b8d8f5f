"""A store: a folder with the Oxigraph database, the documents' texts and the ontologies used."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import filterfalse
from pathlib import Path

import pyoxigraph as ox

from kgpop.errors import KgpopError
from kgpop.files import STORE_MARK, StrPath, read_text, replacing
from kgpop.graph import snapshots, upkeep
from kgpop.graph.change import Change
from kgpop.graph.ledger import FILE, Ledger
from kgpop.graph.stored import Stored, read_stored
from kgpop.graph.terms import DEFAULT_BASE, KG, RDFS, check_base, mint, node
from kgpop.ontology import BUILT_IN, Ontology, from_turtle, load_ontology

FORMAT = 2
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
            self.format: int = mark["format"]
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
            _mark(folder, check_base(base or DEFAULT_BASE))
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
        with closing(sqlite3.connect(self.path / FILE)) as texts:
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
            writer.catch_up()
            yield writer
        finally:
            writer.close()


def _mark(folder: Path, base: str) -> None:
    with replacing(folder / STORE_MARK) as stream:
        stream.write(json.dumps({"format": FORMAT, "base": base}).encode())


class Writer:
    """The one process that may change a store. A kill loses only the change under way."""

    def __init__(self, store: Store) -> None:
        self.store = store
        if snapshots.exists(store.snapshots) and not (store.path / "graph" / "CURRENT").exists():
            raise KgpopError(
                f"{store.path} has lost its database. Copy the graph folder of the last of its "
                "snapshots back in its place."
            )
        try:
            self.graph = ox.Store(store.path / "graph")
        except OSError as error:
            if "lock" in str(error).lower():
                raise StoreBusyError(
                    f"another run is writing to {store.path}. Wait for it, or choose "
                    "another --store."
                ) from error
            raise
        self.ledger = Ledger(store.path)
        self.ontologies = {ontology.name: ontology for ontology in store.ontologies()}
        self._published = time.monotonic()

    def catch_up(self) -> None:
        """Finish what a killed writer left, and bring an older format up to date."""
        self._apply_journal()
        if Store(self.store.path).format < FORMAT:
            upkeep.list_migration(self)
            _mark(self.store.path, self.store.base)
        upkeep.do_chores(self)
        if not snapshots.exists(self.store.snapshots):
            self._publish()

    def register(self, ontologies: Sequence[Ontology]) -> None:
        """Put the ontologies' own triples in the graph, once."""
        known = self.ontologies
        for ontology in ontologies:
            if ontology.name not in known:
                with self.changing() as change:
                    change.added.append(self._ontology_triples(ontology))
                with replacing(self.store.path / "ontologies" / f"{ontology.name}.ttl") as stream:
                    stream.write(ontology.turtle.encode())
            elif _meaning(known[ontology.name]) != _meaning(ontology):
                raise KgpopError(
                    f"{self.store.path} already has an ontology named {ontology.name}, with other "
                    "classes or properties. Rename the file, or choose another --store."
                )
            known.setdefault(ontology.name, ontology)

    def stored(self, document: str) -> Stored:
        text = self.ledger.text(document)
        return read_stored(self.graph, document, text, self.store.base, self.ontologies)

    def has(self, term: str) -> bool:
        return any(self.graph.quads_for_pattern(node(term), None, None, ox.DefaultGraph()))

    def is_done(self, document: str, ontology: str) -> bool:
        return ox.Quad(node(document), node(KG.readFor), ox.Literal(ontology)) in self.graph

    @contextmanager
    def changing(self) -> Iterator[Change]:
        """All of it or none. Oxigraph cannot remove and bulk-load in one transaction, so the change
        is committed to the ledger first, and can be made again from there."""
        change, ledger = Change(self.graph), self.ledger
        self.store.unpublished.touch()
        with ledger.database:
            yield change
            for run in change.runs:
                is_idle = not ledger.rows("SELECT 1 FROM readings WHERE run = ? LIMIT 1", run)
                if is_idle and change.is_unused(node(run)):
                    change.clear(run, release=True)
            ledger.rows("INSERT INTO journal VALUES (?, ?)", *change.triples())
        self._apply_journal()
        if time.monotonic() - self._published > _PUBLISH_SECONDS and self._is_whole():
            self._publish()

    def close(self) -> None:
        try:
            self._apply_journal()
            if self.store.unpublished.exists() and self._is_whole():
                self._publish()
                self.store.unpublished.unlink()
        finally:
            self.ledger.database.close()
            del self.graph  # releases Oxigraph's lock

    def _apply_journal(self) -> None:
        for removed, added in self.ledger.rows("SELECT * FROM journal"):
            for quad in ox.parse(removed, ox.RdfFormat.N_TRIPLES, lenient=True):
                self.graph.remove(quad)
            # A third cheaper than `load`. Each term was checked when it was made.
            self.graph.bulk_load(added, ox.RdfFormat.N_TRIPLES, lenient=True)
            with self.ledger.database:
                self.ledger.rows("DELETE FROM journal")

    def _is_whole(self) -> bool:
        return not self.ledger.rows("SELECT 1 FROM chores LIMIT 1")

    def _publish(self) -> None:
        snapshots.publish(self.graph, self.store.snapshots)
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
            labels = self.graph.quads_for_pattern(quad.subject, quad.predicate, None)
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

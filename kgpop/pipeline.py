"""The one place that joins the stages: read, extract, resolve, validate, store."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from kgpop.errors import KgpopError
from kgpop.events import Document, Labelled, Unreadable
from kgpop.extractors import Extractor
from kgpop.files import StrPath
from kgpop.graph.loader import Loader, Reading
from kgpop.graph.store import Store
from kgpop.ontology import Ontology, load_ontologies, shipped_names
from kgpop.progress import Progress
from kgpop.read import Reader
from kgpop.resolve import resolve
from kgpop.resolve.context import Context
from kgpop.resources import VERSION
from kgpop.summary import Summary

T = TypeVar("T")
R = TypeVar("R")
Text = TypeVar("Text", Document, Labelled)

# About 1,200 sentences: enough to find many of one length, and a few seconds' work to lose.
_CHUNK_CHARACTERS = 200_000
_RECORD_WEIGHT = 20
_AHEAD = 2


@dataclass(frozen=True, slots=True)
class _Chunk(Generic[Text]):
    items: list[Text | Unreadable]
    fraction: float | None
    """How much of the input had been read at its end."""

    @property
    def readable(self) -> list[Text]:
        return [item for item in self.items if not isinstance(item, Unreadable)]


def extract_documents(
    reader: Reader, extractor: Extractor, progress: Progress
) -> Iterator[Labelled | Unreadable]:
    def read(chunk: _Chunk[Document]) -> list[Reading]:
        return _extract(extractor, chunk.readable)

    tally = _Tally(progress)
    for chunk, readings in _ahead(read, _chunks(reader.documents(), reader)):
        found = (reading.labelled for reading in readings)
        yield from (item if isinstance(item, Unreadable) else next(found) for item in chunk.items)
        tally.add(chunk)


def populate_store(
    reader: Reader,
    extractor: Extractor,
    store: Store,
    shapes: Sequence[StrPath],
    progress: Progress,
) -> Summary:
    def read(chunk: _Chunk[Document]) -> list[Reading]:
        """Documents that are done still go to the store, which keeps any further id of theirs."""
        done, fresh = [], []
        for document in chunk.readable:
            if loader.is_done(document, extractor.ontologies):
                done.append(Reading(Labelled(document), (), Context(document).quote))
            else:
                fresh.append(document)
        return done + _extract(extractor, fresh)

    tally = _Tally(progress)
    with store.writing() as writer:
        loader = Loader(writer, shapes, tally.summary)
        loader.use(extractor.ontologies)
        with closing(_ahead(read, _chunks(reader.documents(), reader))) as results:
            for chunk, readings in results:
                loader.load(readings)
                tally.add(chunk)
        loader.finish()
    return tally.close()


def load_store(
    reader: Reader,
    ontologies: Sequence[Ontology],
    store: Store,
    shapes: Sequence[StrPath],
    progress: Progress,
) -> Summary:
    tally = _Tally(progress)
    with store.writing() as writer:
        loader = Loader(writer, shapes, tally.summary)
        loader.use(ontologies)
        available = (*load_ontologies(shipped_names()), *store.ontologies(), *ontologies)
        known = {ontology.name: ontology for ontology in available}
        for chunk in _chunks(reader.labelled(), reader):
            loader.load([_as_reading(text, known, ontologies) for text in chunk.readable])
            tally.add(chunk)
        loader.finish()
    return tally.close()


def _extract(extractor: Extractor, documents: Sequence[Document]) -> list[Reading]:
    names = tuple(ontology.name for ontology in extractor.ontologies)
    run = extractor.run | {"kgpop": VERSION}
    readings = []
    for document, found in zip(
        documents, extractor.extract([d.text for d in documents]), strict=True
    ):
        context = Context(document)
        labelled = Labelled(document, resolve(context, found, extractor.ontologies), names, run)
        readings.append(Reading(labelled, extractor.ontologies, context.quote))
    return readings


def _as_reading(text: Labelled, known: dict[str, Ontology], given: Sequence[Ontology]) -> Reading:
    if unknown := [name for name in text.ontologies if name not in known]:
        raise KgpopError(
            f"document {text.document.id} is labelled for the ontology {unknown[0]}. Pass its "
            f"file with --ontology; a model's folder has it as {unknown[0]}.ttl."
        )
    classes = {mention.event_class for mention in text.mentions}
    used = [o for o in (*given, *known.values()) if classes & o.classes.keys()]
    names = text.ontologies or dict.fromkeys(ontology.name for ontology in used or given)
    ontologies = [known[name] for name in names]
    context = Context(text.document)
    # An extractor's output is resolved already; labels from elsewhere often are not.
    mentions = resolve(context, text.mentions, ontologies, predicted=False)
    return Reading(replace(text, mentions=mentions), ontologies, context.quote)


def _chunks(items: Iterable[Text | Unreadable], reader: Reader) -> Iterator[_Chunk[Text]]:
    chunk: list[Text | Unreadable] = []
    size = 0
    for item in items:
        chunk.append(item)
        document = item.document if isinstance(item, Labelled) else item
        size += _RECORD_WEIGHT + (len(document.text) if isinstance(document, Document) else 0)
        if size >= _CHUNK_CHARACTERS:
            yield _Chunk(chunk, reader.fraction)
            chunk, size = [], 0
    if chunk:
        yield _Chunk(chunk, reader.fraction)


def _ahead(work: Callable[[T], R], items: Iterable[T]) -> Generator[tuple[T, R], None, None]:
    """Work on the next two items while the caller handles a result, so that no core waits."""
    pool = ThreadPoolExecutor(_AHEAD)
    waiting: deque[tuple[T, Future[R]]] = deque()
    try:
        for item in items:
            waiting.append((item, pool.submit(work, item)))
            if len(waiting) > _AHEAD:
                finished, future = waiting.popleft()
                yield finished, future.result()
        yield from ((item, future.result()) for item, future in waiting)
    finally:
        pool.shutdown(cancel_futures=True)


class _Tally:
    def __init__(self, progress: Progress) -> None:
        self.summary = Summary()
        self._progress = progress
        self._started = time.monotonic()
        self._count = 0

    def add(self, chunk: _Chunk[Text]) -> None:
        for item in chunk.items:
            if isinstance(item, Unreadable):
                self.summary.unreadable.append(item)
                self._progress.note(str(item))
        self._count += len(chunk.items)
        rate = self._count / max(time.monotonic() - self._started, 1e-3)
        self._progress.update(chunk.fraction, f"{self._count:,} documents, {rate:,.0f} a second")

    def close(self) -> Summary:
        self.summary.seconds = time.monotonic() - self._started
        return self.summary

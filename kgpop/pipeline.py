"""The one place that joins the stages: read, extract, resolve, validate, store."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

from kgpop.errors import KgpopError
from kgpop.events import Document, Labelled, Unreadable
from kgpop.extractors import Extractor
from kgpop.files import StrPath
from kgpop.graph.loader import Loader, Reading
from kgpop.graph.store import Store
from kgpop.ontology import Ontology, built_in_names, load_ontology, looked_for
from kgpop.progress import Progress
from kgpop.read import Reader
from kgpop.resolve import resolve
from kgpop.resolve.context import Context
from kgpop.resources import VERSION
from kgpop.summary import Summary

T = TypeVar("T")
R = TypeVar("R")
Item = TypeVar("Item", bound=Document | Labelled | Unreadable)

# About 700 sentences: enough to find many of one length, and a second's work to lose.
_CHUNK_CHARACTERS = 100_000
_RECORD_WEIGHT = 20


def extract_documents(
    reader: Reader, extractor: Extractor, progress: Progress
) -> Iterator[Labelled | Unreadable]:
    tally = _Tally(progress)
    chunks = ((chunk, reader.fraction) for chunk in _chunks(reader.documents()))
    for (chunk, fraction), found in _one_ahead(
        lambda work: _extract(extractor, _readable(work[0])), chunks
    ):
        readings = iter(found)
        yield from (
            item if isinstance(item, Unreadable) else next(readings).labelled for item in chunk
        )
        tally.add(chunk, fraction)


def populate_store(
    reader: Reader,
    extractor: Extractor,
    store: Store,
    shapes: Sequence[StrPath],
    progress: Progress,
) -> Summary:
    tally = _Tally(progress)
    with store.writing() as writer:
        loader = Loader(writer, shapes, tally.summary)
        loader.use(extractor.ontologies)

        def read(work: tuple[list[Document | Unreadable], float | None]) -> list[Reading]:
            documents = [
                (d, bool(loader.missing(d, extractor.ontologies))) for d in _readable(work[0])
            ]
            fresh = iter(_extract(extractor, [document for document, new in documents if new]))
            return [
                next(fresh) if new else Reading(Labelled(d), (), Context(d).quote)
                for d, new in documents
            ]

        chunks = ((chunk, reader.fraction) for chunk in _chunks(reader.documents()))
        with closing(_one_ahead(read, chunks)) as results:
            for (chunk, fraction), readings in results:
                loader.load(readings)
                tally.add(chunk, fraction)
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
        known = {
            o.name: o
            for o in (*map(load_ontology, built_in_names()), *store.ontologies(), *ontologies)
        }
        for chunk in _chunks(reader.labelled()):
            readings = [
                item if isinstance(item, Unreadable) else _as_reading(item, known, ontologies)
                for item in chunk
            ]
            loader.load([reading for reading in readings if isinstance(reading, Reading)])
            tally.add(readings, reader.fraction)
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
    if text.ontologies:
        ontologies = [known[name] for name in text.ontologies]
    else:
        used = [o for o in known.values() if any(m.event_class in o.classes for m in text.mentions)]
        ontologies = looked_for(text, given or used or [known[name] for name in built_in_names()])
    context = Context(text.document)
    # An extractor's output is resolved already; labels from elsewhere often are not.
    mentions = resolve(context, text.mentions, ontologies, predicted=False)
    return Reading(replace(text, mentions=mentions), ontologies, context.quote)


def _readable(chunk: Iterable[Document | Unreadable]) -> list[Document]:
    return [item for item in chunk if isinstance(item, Document)]


def _chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    chunk: list[Item] = []
    size = 0
    for item in items:
        chunk.append(item)
        document = item.document if isinstance(item, Labelled) else item
        size += _RECORD_WEIGHT + (len(document.text) if isinstance(document, Document) else 0)
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _one_ahead(work: Callable[[T], R], items: Iterable[T]) -> Generator[tuple[T, R], None, None]:
    """Work on the next item while the caller handles this one's result."""
    pool = ThreadPoolExecutor(1)
    try:
        waiting = None
        for item in items:
            finished, waiting = waiting, (item, pool.submit(work, item))
            if finished:
                yield finished[0], finished[1].result()
        if waiting:
            yield waiting[0], waiting[1].result()
    finally:
        pool.shutdown(cancel_futures=True)


class _Tally:
    def __init__(self, progress: Progress) -> None:
        self.summary = Summary()
        self._progress = progress
        self._started = time.monotonic()
        self._count = 0

    def add(self, chunk: Sequence[object], fraction: float | None) -> None:
        for item in chunk:
            if isinstance(item, Unreadable):
                self.summary.unreadable.append(item)
                self._progress.note(str(item))
        self._count += len(chunk)
        rate = self._count / max(time.monotonic() - self._started, 1e-3)
        self._progress.update(fraction, f"{self._count:,} documents, {rate:,.0f} a second")

    def close(self) -> Summary:
        self.summary.seconds = time.monotonic() - self._started
        return self.summary

"""The one place that joins the stages: read, extract, resolve, validate, store."""

import gc
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Generic, TypeVar

from kgpop.errors import KgpopError, NoAnswerError
from kgpop.events import Document, Failed, Json, Labelled, Unreadable
from kgpop.extractors import Extractor, Fallible, usage_of
from kgpop.files import StrPath
from kgpop.graph.loader import Loader, Reading
from kgpop.graph.store import Store
from kgpop.linking import Linker, unlinked
from kgpop.ontology import Ontology, load_ontologies, shipped_names
from kgpop.progress import Progress
from kgpop.read import Reader
from kgpop.resolve import resolve
from kgpop.resolve.context import Context
from kgpop.resources import VERSION
from kgpop.summary import Summary
from kgpop.usage import Usage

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


@dataclass(frozen=True, slots=True)
class Intake:
    """Where labelled documents go, and how."""

    store: Store
    shapes: Sequence[StrPath]
    linker: Linker
    replace: bool


_Resolved = tuple[Context, Labelled, Sequence[Ontology]]


def extract_documents(
    reader: Reader, extractor: Extractor, progress: Progress, linker: Linker | None = None
) -> Iterator[Labelled | Unreadable]:
    """After a budget's end, the remaining documents are `Failed`, so that each has its line."""

    def read(chunk: _Chunk[Document]) -> list[Reading | Failed]:
        return _extract(extractor, chunk.readable, linker)

    tally = _Tally(progress, usage_of(extractor))
    with closing(_read_ahead(read, reader, extractor)) as results:
        for chunk, readings in results:
            tally.add(chunk, readings)
            found = (r.labelled if isinstance(r, Reading) else r for r in readings)
            yield from (
                item if isinstance(item, Unreadable) else next(found) for item in chunk.items
            )
    tally.close()


def populate_store(
    reader: Reader,
    extractor: Extractor,
    intake: Intake,
    progress: Progress,
) -> Summary:
    def read(chunk: _Chunk[Document]) -> list[Reading | Failed]:
        """Documents that are done still go to the store, which keeps any further id of theirs."""
        done, fresh = [], []
        for document in chunk.readable:
            if loader.is_done(document, extractor.ontologies, run):
                done.append(Reading(Labelled(document), (), Context(document).quote))
            else:
                fresh.append(document)
        return [*done, *_extract(extractor, fresh, intake.linker)]

    usage, run = usage_of(extractor), _run_of(extractor)
    tally = _Tally(progress, usage)
    with _fewer_collections(), intake.store.writing() as writer:
        loader = Loader(writer, intake.shapes, tally.summary, intake.replace)
        loader.use(extractor.ontologies)
        with closing(_read_ahead(read, reader, extractor, to_the_end=False)) as results:
            for chunk, readings in results:
                loader.load([reading for reading in readings if isinstance(reading, Reading)])
                tally.add(chunk, readings)
        loader.finish(usage)
    return tally.close()


def estimate(reader: Reader, extractor: Extractor, progress: Progress) -> Summary:
    """A dry run: the extractor counts its questions, and its guessed events are thrown away."""
    results = extract_documents(reader, extractor, progress)
    unreadable = [result for result in results if isinstance(result, Unreadable)]
    return Summary(unreadable=unreadable, usage=usage_of(extractor))


def load_store(
    reader: Reader,
    ontologies: Sequence[Ontology],
    intake: Intake,
    progress: Progress,
) -> Summary:
    tally = _Tally(progress)
    with _fewer_collections(), intake.store.writing() as writer:
        loader = Loader(writer, intake.shapes, tally.summary, intake.replace)
        loader.use(ontologies)
        available = (*load_ontologies(shipped_names()), *writer.ontologies.values(), *ontologies)
        known = {ontology.name: ontology for ontology in available}
        for chunk in _chunks(reader.labelled(), reader):
            texts = [_as_given(text, known, ontologies, intake.linker) for text in chunk.readable]
            loader.load(_linked(texts, intake.linker))
            tally.add(chunk)
        loader.finish()
    return tally.close()


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """A batch is millions of small objects without cycles; scanning them takes a tenth of a run."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], 100_000) if usual[0] else 0, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _run_of(extractor: Extractor) -> Json:
    return extractor.run | {"kgpop": VERSION}


def _extract(
    extractor: Extractor, documents: Sequence[Document], linker: Linker | None
) -> list[Reading | Failed]:
    ontologies, run = extractor.ontologies, _run_of(extractor)
    names = tuple(ontology.name for ontology in ontologies)
    read = extractor.attempt if isinstance(extractor, Fallible) else extractor.extract
    results = list(zip(documents, read([d.text for d in documents]), strict=True))
    texts = [
        (context, Labelled(document, resolve(context, found, ontologies), names, run), ontologies)
        for document, found in results
        if not isinstance(found, NoAnswerError) and (context := Context(document))
    ]
    readings = iter(_linked(texts, linker))
    return [
        Failed(document.id, str(found)) if isinstance(found, NoAnswerError) else next(readings)
        for document, found in results
    ]


def _as_given(
    text: Labelled, known: dict[str, Ontology], given: Sequence[Ontology], linker: Linker
) -> _Resolved:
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
    mentions = unlinked(text.mentions) if linker.is_chosen else text.mentions
    mentions = resolve(context, mentions, ontologies, predicted=False)
    return context, replace(text, mentions=mentions), ontologies


def _linked(texts: Sequence[_Resolved], linker: Linker | None) -> list[Reading]:
    given = [(context, text.mentions, ontologies) for context, text, ontologies in texts]
    linked = linker.link(given) if linker else [mentions for _, mentions, _ in given]
    return [
        Reading(replace(text, mentions=mentions), ontologies, context.quote)
        for (context, text, ontologies), mentions in zip(texts, linked, strict=True)
    ]


def _chunks(
    items: Iterable[Text | Unreadable], reader: Reader, characters: int = _CHUNK_CHARACTERS
) -> Iterator[_Chunk[Text]]:
    chunk: list[Text | Unreadable] = []
    size = 0
    for item in items:
        chunk.append(item)
        document = item.document if isinstance(item, Labelled) else item
        size += _RECORD_WEIGHT + (len(document.text) if isinstance(document, Document) else 0)
        if size >= characters:
            yield _Chunk(chunk, reader.fraction)
            chunk, size = [], 0
    if chunk:
        yield _Chunk(chunk, reader.fraction)


def _read_ahead(
    read: Callable[[_Chunk[Document]], R],
    reader: Reader,
    extractor: Extractor,
    to_the_end: bool = True,
) -> Generator[tuple[_Chunk[Document], R], None, None]:
    if not isinstance(extractor, Fallible):
        return _ahead(read, _chunks(reader.documents(), reader))
    chunks, usage = _chunks(reader.documents(), reader, extractor.chunk_characters), extractor.usage
    wanted = takewhile(lambda _: to_the_end or not (usage and usage.stopped), chunks)
    return _ahead(read, wanted, extractor.abandon)


def _ahead(
    work: Callable[[T], R], items: Iterable[T], abandon: Callable[[], object] = int
) -> Generator[tuple[T, R], None, None]:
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
    except BaseException:
        abandon()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


class _Tally:
    def __init__(self, progress: Progress, usage: Usage | None = None) -> None:
        self.summary = Summary(usage=usage)
        self._progress = progress
        self._started = time.monotonic()
        self._count = 0

    def add(self, chunk: _Chunk[Text], readings: Sequence[Reading | Failed] = ()) -> None:
        stopped = self.summary.usage and self.summary.usage.stopped
        for item in (*chunk.items, *readings):
            if isinstance(item, Unreadable) and item.error != stopped:
                self.summary.unreadable.append(item)
                self._progress.note(str(item))
        self._count += len(chunk.items)
        rate = self._count / max(time.monotonic() - self._started, 1e-3)
        self._progress.update(chunk.fraction, f"{self._count:,} documents, {rate:,.0f} a second")

    def close(self) -> Summary:
        self.summary.seconds = time.monotonic() - self._started
        if usage := self.summary.usage:
            self._progress.spent(usage)
            if usage.faulty:
                raise KgpopError(f"{usage.stopped}. What was answered is kept for the next run.")
        return self.summary

"""Files, folders, globs and standard input to a stream of Documents."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import IO, Any, TypeVar, cast

from kgpop.errors import KgpopError
from kgpop.events import Document, Labelled, Unreadable
from kgpop.files import StrPath
from kgpop.progress import Progress
from kgpop.read.formats import read_records
from kgpop.read.records import MAX_CHARACTERS, ReadOptions, Record, Records, to_document
from kgpop.read.sources import File, find_files

__all__ = ["Inputs", "ReadOptions", "Reader", "Record", "require_all"]

Input = StrPath | Document | Labelled | Unreadable | Mapping[str, Any]
Inputs = Input | Iterable[Input]
T = TypeVar("T")

_MAX_LINE = 8 * MAX_CHARACTERS


class Reader:
    """Streams the records of `inputs`, in order. A missing file is refused before any is read."""

    def __init__(
        self, inputs: Inputs, options: ReadOptions | None = None, progress: Progress | None = None
    ) -> None:
        self._options = options or ReadOptions()
        self._progress = progress or Progress()
        single = isinstance(inputs, str | os.PathLike | Document | Labelled | Unreadable | Mapping)
        items = cast(Iterable[Input], [inputs] if single else inputs)
        self._sources: Iterable[File | Input] = (s for item in items for s in self._expand(item))
        self._size = self._finished = 0
        self._position: Callable[[], int] = int
        self._given = self._count = 0
        if isinstance(items, Sequence):
            self._sources = list(self._sources)
            self._size = sum(
                s.path.stat().st_size
                for s in self._sources
                if isinstance(s, File) and s.path.is_file()
            )
            self._count = sum(not isinstance(s, File) for s in self._sources)

    @property
    def fraction(self) -> float | None:
        """How much has been read, where the size is known."""
        if self._size:
            return min(1.0, (self._finished + self._position()) / self._size)
        return self._given / self._count if self._count else None

    def documents(self) -> Iterator[Document | Unreadable]:
        return self.parse(lambda record, document: document)

    def labelled(self) -> Iterator[Labelled | Unreadable]:
        return self.parse(
            lambda record, document: Labelled.from_json(dict(record.fields), document)
        )

    def parse(self, build: Callable[[Record, Document], T]) -> Iterator[T | Unreadable]:
        for record in self._records():
            if isinstance(record, Unreadable):
                yield record
            elif record.fields.get("error") and "text" not in record.fields:
                yield Unreadable(
                    str(record.fields.get("id", record.where)), str(record.fields["error"])
                )
            else:
                try:
                    yield build(record, to_document(record, self._options))
                except KgpopError as error:
                    yield Unreadable(record.where, str(error))

    def _records(self) -> Records:
        for source in self._sources:
            if isinstance(source, File):
                yield from self._read(source)
                continue
            self._given += 1
            if isinstance(source, Document):
                source = Labelled(source)
            fields = source.to_json() if isinstance(source, Labelled | Unreadable) else source
            if not isinstance(fields, Mapping):
                raise KgpopError(f"an input is a path, a Document or a dict, not {source!r:.60}")
            yield Record(
                f"record {self._given}", str(self._given), fields, isinstance(source, Mapping)
            )

    def _expand(self, item: Input) -> Sequence[File | Input]:
        if isinstance(item, str | os.PathLike):
            return find_files(item, bool(self._options.input_format), self._progress)
        return [item]

    def _read(self, file: File) -> Records:
        shown = "standard input" if file.is_piped else str(file.path)
        try:
            form = self._options.input_format or file.form()
            with ExitStack() as stack:
                lines = self._lines(file, stack)
                yield from read_records(lines, form, shown, file.name, self._options)
        except (KgpopError, OSError, EOFError, UnicodeError, zlib.error) as error:
            yield Unreadable(shown, getattr(error, "strerror", None) or str(error))

    def _lines(self, file: File, stack: ExitStack) -> Iterator[str]:
        source = sys.stdin.fileno() if file.is_piped else file.path
        raw = stack.enter_context(open(source, "rb", closefd=not file.is_piped))  # noqa: SIM115  # noqa: SIM115
        if raw.seekable():
            self._position = raw.tell
            stack.callback(self._finish, os.fstat(raw.fileno()).st_size)
        packed = raw.peek(2).startswith(b"\x1f\x8b")
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if packed else raw
        text = stack.enter_context(
            io.TextIOWrapper(stream, self._options.encoding, "surrogateescape", newline="")
        )
        while line := text.readline(_MAX_LINE):
            if len(line) == _MAX_LINE:
                raise KgpopError(
                    f"a line is longer than {_MAX_LINE:,} characters; the rest was not read"
                )
            yield line

    def _finish(self, size: int) -> None:
        self._position = int
        self._finished += size


def require_all(records: Iterable[T | Unreadable]) -> list[T]:
    """For training and scoring, where going on with part of the data would mislead."""
    read = list(records)
    if faults := [str(record) for record in read if isinstance(record, Unreadable)]:
        raise KgpopError("\n".join([f"{len(faults)} of the records cannot be read:", *faults[:10]]))
    return cast(list[T], read)

"""Files, folders, globs and standard input to a stream of Documents."""

import glob
import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from kgpop.errors import KgpopError
from kgpop.events import Document, Labelled, Unreadable
from kgpop.files import STORE_MARK, StrPath
from kgpop.progress import Progress
from kgpop.read.formats import Records, read_records
from kgpop.read.records import MAX_CHARACTERS, ReadOptions, Record, to_document

__all__ = ["Inputs", "ReadOptions", "Reader", "Record", "require_all"]

Input = StrPath | Document | Labelled | Unreadable | Mapping[str, Any]
Inputs = Input | Iterable[Input]
T = TypeVar("T")

_FORMS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    ".csv": "csv",
}
_OTHER_FORMS = (
    ".pdf",
    ".doc",
    ".docx",
    ".rtf",
    ".odt",
    ".htm",
    ".html",
    ".xml",
    ".xls",
    ".xlsx",
    ".parquet",
    ".zip",
    ".tar",
    ".bz2",
    ".xz",
)
_NOT_READ = "kgpop reads text, Markdown, JSON Lines, CSV and TSV, plain or gzipped"
_MAX_LINE = 8 * MAX_CHARACTERS


@dataclass(frozen=True, slots=True)
class _File:
    path: Path
    name: str


class Reader:
    """Streams the records of `inputs`, in order. A missing file is refused before any is read."""

    def __init__(
        self, inputs: Inputs, options: ReadOptions | None = None, progress: Progress | None = None
    ) -> None:
        self._options = options or ReadOptions()
        self._progress = progress or Progress()
        single = isinstance(inputs, str | os.PathLike | Document | Labelled | Unreadable | Mapping)
        items = cast(Iterable[Input], [inputs] if single else inputs)
        self._sources: Iterable[_File | Input] = (s for item in items for s in self._expand(item))
        self._size = self._finished = 0
        self._position: Callable[[], int] = int
        self._given = self._count = 0
        if isinstance(items, Sequence):
            self._sources = list(self._sources)
            self._size = sum(
                s.path.stat().st_size
                for s in self._sources
                if isinstance(s, _File) and s.path.is_file()
            )
            self._count = sum(not isinstance(s, _File) for s in self._sources)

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
            if isinstance(source, _File):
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

    def _expand(self, item: Input) -> Iterator[_File | Input]:
        if not isinstance(item, str | os.PathLike):
            yield item
        elif (given := os.path.expanduser(item)) == "-":
            yield _File(Path("-"), "stdin")
        elif os.path.exists(given):
            yield from self._files(Path(given))
        elif matches := sorted(glob.glob(given, recursive=True)):
            # "**" matches a folder and its files alike.
            yield from {
                f.path: f for match in matches for f in self._files(Path(match), True)
            }.values()
        else:
            raise KgpopError(f"no such file, folder or match: {given:.200}")

    def _files(self, path: Path, may_be_empty: bool = False) -> list[_File]:
        if not path.is_dir():
            return [_File(path, path.name)]
        files, skipped = [], []
        for folder, folders, names in os.walk(path, onerror=_refuse_folder):
            folders[:] = sorted(
                f for f in folders if f[0] != "." and not Path(folder, f, STORE_MARK).exists()
            )
            for file in (Path(folder, name) for name in sorted(names) if name[0] != "."):
                if _suffix(file) in (*_FORMS, "") or self._options.input_format:
                    files.append(_File(file, file.relative_to(path).as_posix()))
                else:
                    skipped.append(file.name)
        if skipped:
            self._progress.note(
                f"{path}: skipped {len(skipped)} of its files ({', '.join(skipped[:3])}); "
                f"{_NOT_READ}."
            )
        if not files and not may_be_empty:
            raise KgpopError(f"{path} holds no file to read; {_NOT_READ}.")
        return files

    def _read(self, file: _File) -> Records:
        shown = "standard input" if str(file.path) == "-" else str(file.path)
        form = self._options.input_format or _FORMS.get(_suffix(file.path))
        try:
            if not form and _suffix(file.path) in _OTHER_FORMS:
                raise KgpopError(_NOT_READ)
            with ExitStack() as stack:
                yield from read_records(
                    self._lines(file.path, stack), form, shown, file.name, self._options
                )
        except (KgpopError, OSError, EOFError, UnicodeError, zlib.error) as error:
            yield Unreadable(shown, getattr(error, "strerror", None) or str(error))

    def _lines(self, path: Path, stack: ExitStack) -> Iterator[str]:
        piped = str(path) == "-"
        source = sys.stdin.fileno() if piped else path
        raw = stack.enter_context(open(source, "rb", closefd=not piped))  # noqa: SIM115  # noqa: SIM115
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


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _refuse_folder(error: OSError) -> None:
    raise KgpopError(f"cannot read {error.filename}: {error.strerror}")

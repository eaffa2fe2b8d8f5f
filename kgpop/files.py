"""Reading and writing whole files, and naming the ones that fail."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kgpop.errors import KgpopError

StrPath = str | os.PathLike[str]
STORE_MARK = "kgpop-store.json"


def read_text(path: StrPath) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise KgpopError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise KgpopError(f"cannot read {path}: {error.strerror}") from error


@contextmanager
def replacing(path: StrPath) -> Iterator[IO[bytes]]:
    """Write a file that appears under its name only when it is whole."""
    final = Path(path)
    if final.exists() and not final.is_file():  # a pipe or a device cannot be replaced
        with final.open("wb") as stream:
            yield stream
        return
    final = final.resolve()
    partial = final.with_name(f".{final.name}.{os.getpid()}.partial")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as stream:
            yield stream
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


def refuse_overwriting(out: StrPath | None, inputs: Iterable[StrPath]) -> None:
    if (
        out
        and os.path.isfile(out)
        and any(os.path.isfile(i) and os.path.samefile(out, i) for i in inputs)
    ):
        raise KgpopError(f"{out} is also an input. Choose another --out.")

"""Reading and writing whole files, and naming the ones that fail."""

import bz2
import gzip
import lzma
import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from kgpop.errors import KgpopError

StrPath = str | os.PathLike[str]
STORE_MARK = "kgpop-store.json"
_PACKED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def read_text(path: StrPath) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise KgpopError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise KgpopError(f"cannot read {path}: {error.strerror}") from error


def inner_suffix(path: Path) -> str:
    """The suffix under that of any compression."""
    return (path.with_suffix("") if path.suffix.lower() in _PACKED else path).suffix.lower()


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """A plain or compressed file's bytes. A fault in them, or in their syntax, names the file."""
    try:
        with _PACKED.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except (SyntaxError, OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise KgpopError(f"cannot read {path}: {reason}") from error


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


def replace_folder(out: Path, made: Path, work: Path) -> None:
    """Move `made` out of the `work` folder, which then goes, along with what `out` held."""
    if out.exists():
        shutil.rmtree(work / "replaced", ignore_errors=True)
        out.rename(work / "replaced")
    made.rename(out)
    shutil.rmtree(work)


def refuse_overwriting(out: StrPath | None, inputs: Iterable[StrPath]) -> None:
    if (
        out
        and os.path.isfile(out)
        and any(os.path.isfile(i) and os.path.samefile(out, i) for i in inputs)
    ):
        raise KgpopError(f"{out} is also an input. Write to another file.")


def check_out_folder(out: Path, mark: str, kind: str, overwrite: bool) -> None:
    """It must be new or empty, or with `overwrite` an earlier `kind`, known by its `mark` file."""
    if (out / mark).is_file():
        if not overwrite:
            raise KgpopError(
                f"{out} already holds a {kind}. Choose another --out, or pass --overwrite."
            )
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise KgpopError(f"{out} exists and is not a {kind}. Choose another --out.")

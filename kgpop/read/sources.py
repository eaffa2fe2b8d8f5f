"""The files that a path, a folder or a glob stands for."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kgpop.errors import KgpopError
from kgpop.files import STORE_MARK, StrPath
from kgpop.progress import Progress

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


@dataclass(frozen=True, slots=True)
class File:
    path: Path
    name: str
    """Its place below the folder or glob that was given."""

    @property
    def is_piped(self) -> bool:
        return str(self.path) == "-"

    def form(self) -> str | None:
        """None where the suffix does not tell."""
        if _suffix(self.path) in _OTHER_FORMS:
            raise KgpopError(_NOT_READ)
        return _FORMS.get(_suffix(self.path))


def find_files(given: StrPath, any_suffix: bool, progress: Progress) -> list[File]:
    pattern = os.path.expanduser(given)
    root = Path(pattern)
    if pattern == "-" or (os.path.exists(pattern) and not root.is_dir()):
        return [File(root, "stdin" if pattern == "-" else root.name)]
    matches = [pattern] if os.path.isdir(pattern) else sorted(glob.glob(pattern, recursive=True))
    if not matches:
        raise KgpopError(f"no such file, folder or match: {pattern:.200}")
    wanted = (*_FORMS, "", "" if root.is_dir() else _suffix(root))
    while not root.is_dir():
        root = root.parent
    # "**" matches a folder and its files alike.
    paths = dict.fromkeys(path for match in matches for path in _walk(Path(match)))
    skipped = [path for path in paths if not any_suffix and _suffix(path) not in wanted]
    if len(skipped) == len(paths):
        raise KgpopError(f"{pattern} holds no file to read; {_NOT_READ}.")
    if skipped:
        examples = ", ".join(path.name for path in skipped[:3])
        progress.note(f"{pattern}: skipped {len(skipped)} of its files ({examples}); {_NOT_READ}.")
    for path in skipped:
        del paths[path]
    return [File(path, Path(os.path.relpath(path, root)).as_posix()) for path in paths]


def _walk(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Hidden files and stores are no news. Links are followed, but not in circles."""
    if not path.is_dir():
        yield path
    elif path.resolve() not in above and not (path / STORE_MARK).exists():
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _walk(child, above | {path.resolve()})


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix

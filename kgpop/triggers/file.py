"""The lexicon as YAML, which users read, edit and reuse."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from kgpop.errors import KgpopError
from kgpop.files import read_text, replacing
from kgpop.ontology import EventClass
from kgpop.ontology.codebook import parse_yaml
from kgpop.progress import Progress
from kgpop.triggers import Entry, Lexicon
from kgpop.triggers.entries import seeds_of
from kgpop.triggers.words import as_words

Builder = Callable[[Sequence[EventClass]], list[Entry]]

_LISTS = ("triggers", "synonyms", "never")
_HEADER = """\
# Words that may report each class. Any inflection matches, and every match is then checked.
# verb: makes the questions about the actors. never: words that are not to count.
# Edit freely. Delete a class to have its words made again.
"""


def open_lexicon(
    path: Path | None, classes: Sequence[EventClass], build: Builder, progress: Progress, save: bool
) -> Lexicon:
    """Classes that the file lacks are built and added to it; what it holds is left as it is."""
    text = read_text(path) if path and path.exists() else _HEADER
    written = _parse(text, path)
    for known in classes:
        if written.get(known.id, {}).get("source", _source(known)) != _source(known):
            progress.note(
                f"Class {known.id} has changed since {path} was made. To make its words again, "
                "delete it there."
            )
    if strays := sorted(written.keys() - {known.id for known in classes}):
        progress.note(f"Not using these classes of {path}: {', '.join(strays):.200}")
    entries = {c.id: _entry(written[c.id], c, path) for c in classes if c.id in written}
    missing = [known for known in classes if known.id not in written]
    for known in missing:
        if not any(map(str.isalpha, "".join(seeds_of(known)))):
            raise KgpopError(f"class {known.id} needs keywords, since its name has no word")
    added = {}
    for known, entry in zip(missing, build(missing), strict=True):
        entries[known.id], added[known.id] = entry, asdict(entry) | {"source": _source(known)}
    if path and added and save:
        more = yaml.safe_dump(added, sort_keys=False, default_flow_style=None, allow_unicode=True)
        with replacing(path) as stream:
            stream.write(f"{text.rstrip()}\n{more}".encode())
        progress.note(f"The trigger words are in {path}, to read and edit.")
    return Lexicon({known.id: entries[known.id] for known in classes})


def _source(known: EventClass) -> str:
    return hashlib.sha256(repr((seeds_of(known), known.definition)).encode()).hexdigest()[:8]


def _parse(text: str, path: Path | None) -> dict[str, dict[str, Any]]:
    try:
        written = parse_yaml(text) or {}
    except KgpopError as error:
        raise KgpopError(f"{path}: {error}") from error
    if not isinstance(written, dict) or not all(isinstance(e, dict) for e in written.values()):
        raise KgpopError(f'{path} is not a lexicon, in which each class has its "triggers:"')
    return {name: {k.lower(): v for k, v in entry.items()} for name, entry in written.items()}


def _entry(fields: dict[str, Any], known: EventClass, path: Path | None) -> Entry:
    where = f"{path}, class {known.id}"
    if unknown := sorted(fields.keys() - {"verb", "source", *_LISTS}):
        raise KgpopError(f"{where}: unknown field {unknown[0]!r}; known: verb, {', '.join(_LISTS)}")
    lists = []
    for key in (*_LISTS, "verb"):
        items = fields.get(key, [])
        items = re.split("[,;]", items) if isinstance(items, str) else items
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise KgpopError(f'{where}: "{key}" must be words, or a list of them')
        lists.append(tuple(filter(None, map(as_words, items))))
    *words, verbs = lists
    if not words[0] and not words[1]:
        raise KgpopError(f"{where} has no triggers")
    return Entry((*verbs, *words[0], *words[1])[0], *words)

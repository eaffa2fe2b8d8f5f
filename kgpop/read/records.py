"""Records with named fields, and the Document that each stands for."""

import codecs
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from kgpop.errors import KgpopError
from kgpop.events import Document
from kgpop.read.dates import DATE_ORDERS, read_date

MAX_CHARACTERS = 20_000_000
FORMATS = ("text", "markdown", "jsonl", "csv", "tsv")
_USUAL_NAMES = {
    "text": ("text",),
    "id": ("id",),
    "date": (
        "date",
        "published",
        "publicationdate",
        "pubdate",
        "publishedat",
        "publishdate",
        "datepublished",
    ),
    "title": ("title", "headline"),
    "url": ("url", "link"),
    "outlet": ("outlet",),
    "retrieved": ("retrieved",),
}
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    title_column: str | None = None
    url_column: str | None = None
    outlet_column: str | None = None
    date: str | None = None
    """The publication date of documents that have none."""
    date_order: str | None = None
    input_format: str | None = None
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        for option, known in (("date_order", DATE_ORDERS), ("input_format", FORMATS)):
            if getattr(self, option) not in (None, *known):
                raise KgpopError(f"--{option.replace('_', '-')} must be one of: {', '.join(known)}")
        try:
            codecs.lookup(self.encoding)
        except LookupError as error:
            raise KgpopError(f"unknown --encoding {self.encoding}") from error
        read_date(self.date or "", self.date_order)

    def chosen(self, fact: str) -> str | None:
        column: str | None = getattr(self, f"{fact}_column", None)
        return column


@dataclass(frozen=True, slots=True)
class Record:
    where: str
    """File and line, for messages."""
    default_id: str
    fields: Mapping[str, Any]
    has_columns: bool = True


def column_key(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]+", "", name).casefold()


@lru_cache(maxsize=256)
def find_columns(names: tuple[str, ...], options: ReadOptions) -> dict[str, str]:
    """Which of `names` holds each fact."""
    found = {}
    for fact, usual in _USUAL_NAMES.items():
        chosen = options.chosen(fact)
        wanted = [column_key(chosen)] if chosen else usual
        fitting = [name for key in wanted for name in names if column_key(name) == key]
        if fitting:
            found[fact] = chosen if chosen in fitting else fitting[0]
    return found


def require_columns(
    names: Iterable[str], options: ReadOptions, facts: Iterable[str] = _USUAL_NAMES
) -> None:
    names = tuple(names)
    for fact in facts:
        wanted = options.chosen(fact) or (fact == "text" and fact)
        if wanted and fact not in find_columns(names, options):
            raise KgpopError(
                f'no column "{wanted}"; found: {", ".join(names):.200}. Choose one with '
                f"--{fact}-column."
            )


def to_document(record: Record, options: ReadOptions) -> Document:
    naming = options if record.has_columns else ReadOptions()
    names = tuple(record.fields)
    columns = find_columns(names, naming)
    if "text" not in columns:
        require_columns(names, naming, ["text"])
    text = record.fields[columns["text"]]
    if not isinstance(text, str):
        raise KgpopError(f'"{columns["text"]}" holds {text!r:.40}, not text')
    if len(text) > MAX_CHARACTERS:
        raise KgpopError(f"the text is longer than {MAX_CHARACTERS:,} characters; split it")
    facts = {
        fact: _fact(name, record.fields[name]) for fact, name in columns.items() if fact != "text"
    }
    return Document(
        facts.get("id") or _whole(record.default_id),
        _whole(text),
        read_date(facts.get("date") or "", options.date_order)
        or read_date(options.date or "", options.date_order),
        facts.get("title"),
        facts.get("url"),
        facts.get("outlet"),
        read_date(facts.get("retrieved") or "", options.date_order),
    )


def _fact(name: str, value: Any) -> str | None:
    if isinstance(value, dict | list):
        raise KgpopError(f'"{name}" holds {value!r:.40}, not text')
    return None if value is None else _whole(str(value)).strip() or None


def _whole(text: str) -> str:
    """Half an emoji, as cut JSON has, becomes one replacement character: offsets hold."""
    return _SURROGATE.sub("\ufffd", text)

"""Records with named fields, and the Document that each stands for."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from kgpop.errors import KgpopError
from kgpop.events import Document, Unreadable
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
# Files are decoded with surrogateescape, so that one bad byte costs one record.
NOT_TEXT = re.compile("[\udc80-\udcff\x00]")
WRONG_ENCODING = "not UTF-8 text; save it as UTF-8 or give --encoding, such as cp1252 or utf-16"
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    title_column: str | None = None
    url_column: str | None = None
    outlet_column: str | None = None
    date: str | datetime.date | None = None
    """The publication date of documents that have none."""
    date_order: str | None = None
    input_format: str | None = None
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        for option, known in (("date_order", DATE_ORDERS), ("input_format", FORMATS)):
            if getattr(self, option) not in (None, *known):
                raise KgpopError(f"--{option.replace('_', '-')} must be one of: {', '.join(known)}")
        try:
            b"    ".decode(self.encoding, "ignore")
        except LookupError as error:
            raise KgpopError(f"unknown --encoding {self.encoding}") from error
        read_date(str(self.date or ""), self.date_order)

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


Records = Iterator[Record | Unreadable]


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
    fields = {str(name): value for name, value in record.fields.items()}
    if record.has_columns:
        columns = find_columns(tuple(fields), options)
    else:  # a whole file or an object has its text under "text", whatever the options say
        columns = find_columns(tuple(fields), ReadOptions())
        columns |= find_columns(tuple(fields), replace(options, text_column=None))
    if "text" not in columns:
        require_columns(fields, options, ["text"])
    text = fields[columns["text"]]
    if not isinstance(text, str):
        raise KgpopError(f'"{columns["text"]}" holds {text!r:.40}, not text')
    if len(text) > MAX_CHARACTERS:
        raise KgpopError(f"the text is longer than {MAX_CHARACTERS:,} characters; split it")
    facts = {fact: _fact(name, fields[name]) for fact, name in columns.items() if fact != "text"}
    for fact in facts.keys() & {"date", "retrieved"}:
        try:
            facts[fact] = read_date(facts[fact] or "", options.date_order)
        except KgpopError as error:
            raise KgpopError(f'"{columns[fact]}": {error}') from error
    facts["date"] = facts.get("date") or read_date(str(options.date or ""), options.date_order)
    return Document(facts.pop("id", None) or _whole(record.default_id), _whole(text), **facts)


def _fact(name: str, value: Any) -> str | None:
    if isinstance(value, dict | list):
        raise KgpopError(f'"{name}" holds {value!r:.40}, not text')
    missing = value is None or (
        isinstance(value, float) and math.isnan(value)
    )  # pandas' empty cell
    return None if missing else _whole(str(value)).strip() or None


def _whole(text: str) -> str:
    """Half an emoji, as cut JSON has, becomes one replacement character: offsets hold."""
    return _SURROGATE.sub("\ufffd", text)

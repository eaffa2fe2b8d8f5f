"""Lines of one file to records, by its format."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from kgpop.errors import KgpopError
from kgpop.events import Unreadable
from kgpop.read.records import (
    MAX_CHARACTERS,
    NOT_TEXT,
    WRONG_ENCODING,
    ReadOptions,
    Record,
    Records,
    find_columns,
    require_columns,
)
from kgpop.read.tables import LINES_ABOVE_HEADER, find_header, read_table
from kgpop.sentences.layout import FRONT_MATTER

_FIELD = re.compile(r"^([\w-]+): *([\"']?)(.*?)\2\s*$", re.MULTILINE)
_HEADING = re.compile(r"\s*# +(\S[^\r\n]*)")


def read_records(
    lines: Iterator[str], form: str | None, path: str, name: str, options: ReadOptions
) -> Records:
    """`path` names the file in messages, `name` in the ids of records that have none."""
    top = list(islice(lines, 1))
    while top and not top[-1].strip() and (line := next(lines, None)):
        top.append(line)
    opening = "".join(top).strip()
    if not opening:
        raise KgpopError("the file is empty")
    if form is None and re.match(r'\[?\s*\{\s*"|\[?\s*\{?$', opening):
        form = "jsonl"
    elif form is None:
        top += islice(lines, LINES_ABOVE_HEADER - 1)
        header = find_header(top, options)
        form = "csv" if header and (header.line == 0 or len(header.names) > 1) else "text"
    lines = chain(top, lines)
    if form == "jsonl":
        yield from _json(lines, opening, path, name, options)
    elif form in ("csv", "tsv"):
        yield from read_table(lines, "\t" if form == "tsv" else ",", path, name, options)
    else:
        text = _whole_file(lines)
        facts = _markdown_facts(text, headed=form == "markdown")
        yield Record(path, name, facts | {"text": text}, has_columns=False)


def _whole_file(lines: Iterable[str], limit: int = MAX_CHARACTERS) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line)
        if size > limit:
            raise KgpopError(f"longer than {limit:,} characters; split it, or use JSON Lines")
        if NOT_TEXT.search(line):
            raise KgpopError(f"line {len(kept)} is {WRONG_ENCODING}")
    return "".join(kept)


def _markdown_facts(text: str, headed: bool) -> dict[str, str]:
    """Front matter is read line by line, since much of it is not quite YAML."""
    front = FRONT_MATTER.match(text)
    heading = _HEADING.match(text, front.end() if front else 0) if headed else None
    fields = {key.lower(): value for key, _, value in _FIELD.findall(front[1] if front else "")}
    return {"title": heading[1]} | fields if heading else fields


def _json(
    lines: Iterator[str], opening: str, path: str, name: str, options: ReadOptions
) -> Records:
    if opening.rstrip() in ("[", "{") or re.match(r"\[\s*\{", opening):
        whole = _parse_json(_whole_file(lines, 10 * MAX_CHARACTERS))
        unit, items = "record", enumerate(whole if isinstance(whole, list) else [whole], 1)
    else:
        unit, items = "line", enumerate(lines, 1)
    seen: dict[str, None] = {}
    for number, item in items:
        where = f"{path}, {unit} {number}"
        if unit == "line" and not item.strip():
            continue
        try:
            fields = _parse_json(item) if unit == "line" else item
            if not isinstance(fields, dict):
                raise KgpopError("not a JSON object")
        except KgpopError as error:
            yield Unreadable(where, str(error))
            continue
        if len(seen) < 1000:
            seen.update(dict.fromkeys(fields))
        yield Record(where, f"{name}:{number}", fields)
    # Any one record may lack a date, but a column that none has was misspelled.
    if "text" in find_columns(tuple(seen), options):
        require_columns(seen, options)


def _parse_json(text: str) -> Any:
    if NOT_TEXT.search(text):
        raise KgpopError(WRONG_ENCODING)
    try:
        return json.loads(text.lstrip("\ufeff"), strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise KgpopError(
            f"not valid JSON: {str(error).replace('line 1 column', 'column')}"
        ) from error

"""Lines of one file to records: text, Markdown, JSON Lines and delimited tables."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import yaml

from kgpop.errors import KgpopError
from kgpop.events import Unreadable
from kgpop.read.records import (
    MAX_CHARACTERS,
    ReadOptions,
    Record,
    column_key,
    find_columns,
    require_columns,
)

Records = Iterator[Record | Unreadable]

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30
# Files are decoded with surrogateescape, so that one bad byte costs one record.
_NOT_TEXT = re.compile("[\udc80-\udcff\x00]")
_WRONG_ENCODING = "not UTF-8 text; save it as UTF-8 or give --encoding, such as cp1252 or utf-16"
_FRONT_MATTER = re.compile(r"---\r?\n(.{0,10000}?)\r?\n---\r?\n", re.DOTALL)
_HEADING = re.compile(r"\s*# +(\S[^\r\n]*)")


def read_records(
    lines: Iterator[str], form: str | None, path: str, name: str, options: ReadOptions
) -> Records:
    """`path` names the file in messages, `name` in the ids of records that have none."""
    top = list(islice(lines, 1))
    while top and not top[-1].strip() and (line := next(lines, None)):
        top.append(line)
    opening = "".join(top).lstrip()
    if not opening:
        raise KgpopError("the file is empty")
    lines = chain(top, lines)
    if form is None:
        header = _find_header([opening], options)
        form = "jsonl" if re.match(r'\[?\s*\{\s*"', opening) else "csv" if header else "text"
    if form == "jsonl":
        yield from _json(lines, opening, path, name, options)
    elif form in ("csv", "tsv"):
        yield from _table(lines, "\t" if form == "tsv" else ",", path, name, options)
    else:
        text = _whole_file(lines)
        facts = _markdown_facts(text) if form == "markdown" else {}
        yield Record(path, name, facts | {"text": text}, has_columns=False)


def _whole_file(lines: Iterable[str], limit: int = MAX_CHARACTERS) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line)
        if size > limit:
            raise KgpopError(f"longer than {limit:,} characters; split it, or use JSON Lines")
        if _NOT_TEXT.search(line):
            raise KgpopError(f"line {len(kept)} is {_WRONG_ENCODING}")
    return "".join(kept)


def _markdown_facts(text: str) -> dict[str, Any]:
    front = _FRONT_MATTER.match(text)
    heading = _HEADING.match(text, front.end() if front else 0)
    facts = {"title": heading[1]} if heading else {}
    if front:
        with suppress(yaml.YAMLError, RecursionError):  # then it is prose between two rules
            written = yaml.load(front[1], yaml.BaseLoader)
            if isinstance(written, dict):
                facts |= {key.lower(): value for key, value in written.items()}
    return facts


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
    if _NOT_TEXT.search(text):
        raise KgpopError(_WRONG_ENCODING)
    try:
        return json.loads(text.lstrip("\ufeff"), strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise KgpopError(
            f"not valid JSON: {str(error).replace('line 1 column', 'column')}"
        ) from error


def _find_header(
    lines: list[str], options: ReadOptions, usual: str = ","
) -> tuple[int, str, list[str]] | None:
    """The first line with the text column, and the delimiter that reveals it."""
    for number, line in enumerate(lines):
        for delimiter in usual + _DELIMITERS:
            with suppress(csv.Error):
                names = next(
                    csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), []
                )
                if "text" in find_columns(tuple(names), options):
                    return number, delimiter, names
    return None


def _table(lines: Iterator[str], usual: str, path: str, name: str, options: ReadOptions) -> Records:
    csv.field_size_limit(MAX_CHARACTERS + 1)
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    found = _find_header(top, options, usual)
    if found is None:
        _whole_file(top[:1])
        first = next(line for line in top if line.strip())
        require_columns(
            [cell.strip(' "\r\n') for cell in re.split(f"[{_DELIMITERS}]", first)], options
        )
        raise KgpopError("the header row cannot be read")
    above, delimiter, header = found
    require_columns(header, options)
    keys = [column_key(column) for column in header]
    for column in find_columns(tuple(header), options).values():
        if keys.count(column_key(column)) > 1:
            raise KgpopError(f'more than one column is named "{column}"')
    count = 0
    for line, cells in _rows(chain(top[above + 1 :], lines), delimiter, above + 2):
        where = f"{path}, line {line}"
        if isinstance(cells, list) and (cells == header or not any(map(str.strip, cells))):
            continue
        count += 1
        if isinstance(cells, str):
            yield Unreadable(where, cells)
        elif any(map(_NOT_TEXT.search, cells)):
            yield Unreadable(where, _WRONG_ENCODING)
        elif len(header) == 1:
            yield Record(where, f"{name}:{count}", {header[0]: delimiter.join(cells)})
        elif any(map(str.strip, cells[len(header) :])):
            yield Unreadable(
                where,
                f"{len(cells)} cells under {len(header)} columns; quote text that holds "
                f"{delimiter!r}",
            )
        else:
            fields = dict(zip(header, cells, strict=False))
            if "text" in find_columns(tuple(fields), options):
                yield Record(where, f"{name}:{count}", fields)
            else:
                yield Unreadable(
                    where,
                    f"the row ends after {len(cells)} of {len(header)} cells, before its text",
                )


def _rows(
    lines: Iterator[str], delimiter: str, number: int
) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's first line and its cells, or what is wrong with it."""
    returned: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := returned.popleft() if returned else next(lines, None)) is not None:
            taken.append(line)
            yield line

    while True:
        taken.clear()
        try:
            rows = csv.reader(
                feed(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
            )
            yield number, next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            # A stray quote must not swallow the rows below it.
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            unquoted = taken[0].rstrip("\r\n").split("\t")
            yield (
                number,
                unquoted if delimiter == "\t" else f"a quotation mark is out of place ({error})",
            )
        number += len(taken)

"""CSV and TSV as people save them: any usual delimiter, a title above the header, stray quotes."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import NamedTuple

from kgpop.errors import KgpopError
from kgpop.events import Unreadable
from kgpop.read.records import (
    MAX_CHARACTERS,
    NOT_TEXT,
    WRONG_ENCODING,
    ReadOptions,
    Record,
    Records,
    column_key,
    find_columns,
    require_columns,
)

LINES_ABOVE_HEADER = 30
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_DATA = re.compile(r"\d+|.* .* .*[.!?]|.{60,}")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(lines: list[str], options: ReadOptions, usual: str = ",") -> Header | None:
    """The first line with the text column, and the delimiter that reveals it."""
    for number, line in enumerate(lines):
        for delimiter in usual + _DELIMITERS:
            with suppress(csv.Error):
                names = next(
                    csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), []
                )
                # Further down, "text" may be a value in a row of data.
                is_data = number > 0 and any(map(_DATA.fullmatch, names))
                if "text" in find_columns(tuple(names), options) and not is_data:
                    return Header(number, delimiter if len(names) > 1 else _NO_DELIMITER, names)
    return None


def read_table(
    lines: Iterator[str], usual: str, path: str, name: str, options: ReadOptions
) -> Records:
    csv.field_size_limit(MAX_CHARACTERS + 1)
    top = list(islice(lines, LINES_ABOVE_HEADER))
    header = _require_header(top, usual, options)
    text_at = header.names.index(find_columns(tuple(header.names), options)["text"])
    count = 0
    for line, cells in _rows(chain(top[header.line + 1 :], lines), header):
        where = f"{path}, line {line}"
        if isinstance(cells, list) and (cells == header.names or not any(map(str.strip, cells))):
            continue
        count += 1
        if fault := cells if isinstance(cells, str) else _fault(cells, header, text_at):
            yield Unreadable(where, fault)
        else:
            filled = chain(cells, repeat(""))  # some programs leave off a row's empty cells
            yield Record(where, f"{name}:{count}", dict(zip(header.names, filled, strict=False)))


def _require_header(top: list[str], usual: str, options: ReadOptions) -> Header:
    header = find_header(top, options, usual)
    if header is None:
        if NOT_TEXT.search(top[0]):
            raise KgpopError(WRONG_ENCODING)
        rows = [re.split(f"[{_DELIMITERS}]", line) for line in top if line.strip()]
        likeliest = next((row for row in rows if sum(map(bool, map(str.strip, row))) > 1), rows[0])
        require_columns([cell.strip(' "\r\n') for cell in likeliest], options)
        raise KgpopError("the header row cannot be read")
    require_columns(header.names, options)
    keys = [column_key(column) for column in header.names]
    for column in find_columns(tuple(header.names), options).values():
        if keys.count(column_key(column)) > 1:
            raise KgpopError(f'more than one column is named "{column}"')
    return header


def _fault(cells: list[str], header: Header, text_at: int) -> str | None:
    width = len(header.names)
    if any(map(NOT_TEXT.search, cells)):
        return WRONG_ENCODING
    if len(cells) <= text_at:
        return f"the row ends after {len(cells)} of {width} cells, before its text"
    # Surplus cells are harmless only if nothing after the text could have spilled from it.
    if len(cells) > width and any(map(str.strip, cells[text_at + 1 :])):
        return (
            f"{len(cells)} cells under {width} columns; quote text that holds {header.delimiter!r}"
        )
    return None


def _rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's first line and its cells, or what is wrong with it."""
    returned: deque[str] = deque()
    taken: list[str] = []
    number, tabs = header.line + 2, header.delimiter == "\t"

    def feed() -> Iterator[str]:
        while (line := returned.popleft() if returned else next(lines, None)) is not None:
            taken.append(line)
            yield line

    while True:
        taken.clear()
        try:
            cells = next(
                csv.reader(
                    feed(), delimiter=header.delimiter, strict=True, skipinitialspace=not tabs
                )
            )
            if (
                tabs
                and len(taken) > 1
                and all(line.count("\t") == len(header.names) - 1 for line in taken)
            ):
                raise csv.Error("each line is a whole row")
            yield number, cells
        except StopIteration:
            return
        except csv.Error as error:
            # A stray quote must not swallow the rows below it. TSV is often written unquoted.
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            if tabs or header.delimiter == _NO_DELIMITER:
                yield number, taken[0].rstrip("\r\n").split(header.delimiter)
            else:
                yield number, f"a quotation mark is out of place ({error})"
        number += len(taken)

"""A sample coded in a spreadsheet: one row an event, with its text, class, agent and patient."""

import re
from collections.abc import Mapping
from typing import Any

from kgpop.errors import KgpopError
from kgpop.events import AGENT, PATIENT, Json
from kgpop.read.records import column_key

_COLUMNS = {
    "class": ("class", "eventclass", "event", "eventtype", "label", "category", "code", "type"),
    AGENT: (AGENT, "actor1", "sourceactor"),
    PATIENT: (PATIENT, "actor2", "target", "targetactor"),
}
_NOTHING = ("", "-", "na", "n/a", "nan", "none", "no event")


def events_in_row(fields: Mapping[str, Any], text: str) -> list[Json] | None:
    """None if no column gives a class. Semicolons or bars part several classes, or spellings."""
    cells = {column_key(str(name)): value for name, value in fields.items()}
    if "source" in cells and "target" in cells:  # alone, a source is a newspaper
        cells.setdefault(AGENT, cells["source"])
    found = {
        fact: next((_parts(cells[name]) for name in names if name in cells), None)
        for fact, names in _COLUMNS.items()
    }
    if found["class"] is None:
        return None
    actors = {side: _as_written(found[side] or [], text) for side in (AGENT, PATIENT)}
    return [{"class": name, **actors} for name in found["class"]]


def _as_written(choices: list[str], text: str) -> list[str]:
    found = [match[0] for words in choices if (match := re.search(re.escape(words), text, re.I))]
    if choices and not found:
        raise KgpopError(
            f"the actor {choices[0]!r:.60} is not words of the text; copy it from there"
        )
    return found


def _parts(cell: object) -> list[str]:
    parts = map(str.strip, re.split("[;|]", "" if cell is None else str(cell)))
    return [part for part in parts if part.lower() not in _NOTHING]

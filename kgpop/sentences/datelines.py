"""Datelines, such as "ACCRA, June 3 (Agency) - ": where a story was filed, and no part of it."""

import re

from kgpop.gazetteer import Kind, find_names

_AGENCY = r"\([A-Za-z][\w .&/'-]{0,40}\)"
_DAY = r"(?:[A-Z][a-z]{2,8}\.? \d{1,2}|\d{1,2} [A-Z][a-z]{2,8}\.?)(?:,? \d{4})?"
_WORDS = r"[^\W\da-z_][\w.'’/-]{0,24}(?: [^\W\da-z_][\w.'’/-]{0,24}){0,3}"
_SHAPE = re.compile(
    rf"\s*(?:(?P<place>(?P<town>{_WORDS})(?:, ?{_WORDS}){{0,2}}?)(?P<day>,? {_DAY})?|{_DAY})??"
    rf" ?(?P<agency>{_AGENCY})?"
    r"(?P<mark> ?(?:--|—) ?| [-–] |(?<=\)) ?[-–:] ?|: )(?=\W?[A-Z0-9])"
)
_SECOND_DASH = re.compile(r"[^.!?]{0,120}?(?: [-–] |--|—)")


def find_dateline(text: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
    """The dateline that opens this stretch of text; its group "place" may be missing."""
    end = len(text) if end is None else end
    found = _SHAPE.match(text, start, end)
    if not found or not found["town"]:
        return found if found and found["agency"] else None
    town = found["town"]
    kinds = {name.entry.kind for name in find_names(town) if name.end - name.start == len(town)}
    if Kind.ORGANISATION in kinds:
        return None
    if town.isupper() and (kinds or found["agency"] or found["day"]):
        return found
    # "Mali — a poor state — attacked" and "Beijing: US must stop" name their subject.
    if found["mark"] == ": " or _SECOND_DASH.match(text, found.end(), end):
        return None
    is_town = kinds & {Kind.PLACE, Kind.LANDMARK}
    return found if is_town or found["agency"] or (town.isupper() and len(town) > 4) else None


def dateline_place(text: str) -> str | None:
    """Where a story was filed, from a dateline under at most a headline and a byline."""
    lines = [line for line in text[:1000].splitlines() if line.strip()][:4]
    return next((found["place"] for found in map(find_dateline, lines) if found), None)

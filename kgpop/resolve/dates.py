"""Date words to a Period, anchored on the publication date and never on today's clock.

General date parsers fill what is missing from the clock, and know neither precision nor BCE.
"""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache

from kgpop.periods import Period
from kgpop.resolve.date_forms import ERA, MONTH, SLACK, TIME_OF_DAY, WEEKDAY, Anchor, single_date

_CLOCK = re.compile(
    r"\b(?:at )?(?:\d{1,4}(?::\d\d){0,2} ?[ap]m|\d{1,2}(?::\d\d){1,2})\b(?: (?:local time|"
    r"gmt|utc|[a-z]{1,2}[sd]t)\b)?"
)
_FILLER = re.compile(
    r"\b(?:on|in|at|of|the|during|since|from|between|early|late|mid|as|shortly|just|around|"
    r"about|circa|almost|nearly|some|exactly|(?:start|beginning|middle|end) of|"
    r"(?:first|second|third|fourth|final|last) (?:week|half|quarter|days) of|"
    r"over(?= the)|(?:earlier|later)(?= (?:this|in|on|today)))\b-?"
)
_SEASON = re.compile(r"\b(?:spring|summer|autumn|fall|winter) (?=\d)")
_RANGE = re.compile(r"(.+?)(?: (?:to|and|until|till|through|or) | ?[-/] ?)(.+)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/](\d\d)(?:[-/](\d\d))?", re.ASCII)
_LONGEST = 80


def resolve_date(
    text: str, published: str | None, ahead: bool | None = False, year: int | None = None
) -> Period | None:
    """`year` is one that the sentence gives elsewhere, for a day or month that lacks its own."""
    if len(text) > _LONGEST:
        return None
    today = date.fromisoformat(published) if published and len(published) == 10 else None
    return _resolve_cached(text, Anchor(today, ahead, year))


@lru_cache(maxsize=4096)
def _resolve_cached(text: str, anchor: Anchor) -> Period | None:
    if written := _YEAR_FIRST.fullmatch(text):
        year, month, day = written.groups()
        if day or int(month) != (int(year) + 1) % 100:  # 2009-10 is a season
            period = Period.parse(text.replace("/", "-"))
            if period or day:
                return period
    words = re.sub(r"[.,()]", "", text.lower().replace(",", " ").replace("’", "'"))
    words = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", re.sub(r"\s*[-‐‑–—]\s*", "-", words))
    if deadline := re.match(r"(?:by|until|till|through) ", words):
        words = words[deadline.end() :]
        anchor = replace(anchor, ahead=anchor.ahead or None)
    timeless = _CLOCK.sub("", words).removesuffix(" local time")
    words = " ".join(_SEASON.sub("", " ".join(_FILLER.sub("", timeless).split())).split())
    words = re.sub(
        rf"(?<=[a-z]day)(?:'s)?(?: {TIME_OF_DAY})*$|^{TIME_OF_DAY} (?=.*(?:day|\d))", "", words
    )
    with suppress(ValueError, OverflowError):
        return single_date(words, anchor) or _under_way(words, anchor) or _range(words, anchor)
    return None


def _under_way(words: str, anchor: Anchor) -> Period | None:
    """A range that has just begun ends after publication, not a year before it."""
    nearest = _range(words, replace(anchor, ahead=None))
    if nearest and anchor.today:
        begun = nearest.earliest <= Period.on(anchor.today + SLACK).earliest
        if begun and Period.on(anchor.today).latest <= nearest.latest:
            return nearest
    return None


def _range(words: str, anchor: Anchor) -> Period | None:
    ends = _RANGE.fullmatch(words)
    if not ends:
        return None
    first, last = ends.groups()
    if re.fullmatch(r"\d{4}", first) and re.fullmatch(r"\d\d", last):  # 1999-00
        last = str(int(first) + (int(last) - int(first)) % 100)
    if (month := re.match(MONTH, first)) and re.fullmatch(r"\d{1,2}(?: \d{4})?", last):  # May 3-5
        last = f"{month[0]} {last}"
    if first.isdigit() and (era := re.fullmatch(rf"\d+ {ERA}", last)):  # 218-201 BC
        first = f"{first} {era[1]}"
    end = single_date(last, anchor)
    if end is None:
        return None
    year, month_number, _ = end.latest
    start: Period | None
    if re.fullmatch(r"\d{1,2}", first) and end.precision == "day":  # 3-5 May
        start = Period.of(year, month_number, int(first))
    elif re.fullmatch(WEEKDAY, first) and year > 0:
        start = single_date(first, Anchor(date(*end.latest), False))
    else:
        starts = (single_date(first, replace(anchor, year=year - back)) for back in (0, 1))
        start = next((start for start in starts if start and start.earliest <= end.latest), None)
    return start.until(end) if start and start.earliest <= end.latest else None

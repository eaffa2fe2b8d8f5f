"""Date words to a Period, anchored on the publication date and never on today's clock.

General date parsers fill what is missing from the clock, and know neither precision nor BCE.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache

from dateutil.relativedelta import relativedelta

from kgpop.periods import Period
from kgpop.resolve.numbers import parse_number

_MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOLIDAYS = {
    "christmas": "25 dec",
    "christmas day": "25 dec",
    "christmas eve": "24 dec",
    "boxing day": "26 dec",
    "new year's day": "1 jan",
    "new year's eve": "31 dec",
    "may day": "1 may",
}
MONTH = rf"(?:{'|'.join(_MONTHS)}|sept|{'|'.join(month[:3] for month in _MONTHS)})"
_WEEKDAY = rf"(?:{'|'.join(_WEEKDAYS)}|tues|thurs?|{'|'.join(day[:3] for day in _WEEKDAYS)})"
_UNIT = r"(hour|day|night|week|fortnight|month|year|decade)"
_ERA = r"(bce?|ce|ad)"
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
_TIME_OF_DAY = r"(?:morning|afternoon|evening|night|overnight|noon|midday|midnight|dawn|hours)"
_SEASON = re.compile(r"\b(?:spring|summer|autumn|fall|winter) (?=\d)")
_RANGE = re.compile(r"(.+?)(?: (?:to|and|until|till|through|or) | ?[-/] ?)(.+)")
_DAYS_FROM_NOW = {
    "today": 0,
    "tonight": 0,
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "previous day": -1,
    "day before": -1,
    "prior day": -1,
    "day prior": -1,
    "night before": -1,
    "previous night": -1,
    "day": 0,
}
_YEAR_FIRST = re.compile(r"(\d{4})[-/](\d\d)(?:[-/](\d\d))?", re.ASCII)
_STRETCHES = {
    **{unit: (f"{unit}s", 1) for unit in ("day", "week", "month", "year")},
    **{"night": ("days", 1), "fortnight": ("weeks", 2), "decade": ("years", 10)},
}
_LONGEST = 80
# A day this soon after publication is more likely a time zone's doing than a year old.
_SLACK = timedelta(1)


@dataclass(frozen=True, slots=True)
class _Anchor:
    today: date | None
    ahead: bool | None
    """Whether the words look forward; None takes the nearest reading."""
    year: int | None = None


def resolve_date(
    text: str, published: str | None, ahead: bool | None = False, year: int | None = None
) -> Period | None:
    """`year` is one that the sentence gives elsewhere, for a day or month that lacks its own."""
    if len(text) > _LONGEST:
        return None
    today = date.fromisoformat(published) if published and len(published) == 10 else None
    return _resolve_cached(text, _Anchor(today, ahead, year))


@lru_cache(maxsize=4096)
def _resolve_cached(text: str, anchor: _Anchor) -> Period | None:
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
        rf"(?<=[a-z]day)(?:'s)?(?: {_TIME_OF_DAY})*$|^{_TIME_OF_DAY} (?=.*(?:day|\d))", "", words
    )
    with suppress(ValueError, OverflowError):
        return _single(words, anchor) or _under_way(words, anchor) or _range(words, anchor)
    return None


def _single(words: str, anchor: _Anchor) -> Period | None:
    words = _HOLIDAYS.get(words, words)
    for pattern, rule in _RULES:
        if match := pattern.fullmatch(words):
            return rule(match, anchor)
    return None


def _under_way(words: str, anchor: _Anchor) -> Period | None:
    """A range that has just begun ends after publication, not a year before it."""
    nearest = _range(words, replace(anchor, ahead=None))
    if nearest and anchor.today:
        begun = nearest.earliest <= Period.on(anchor.today + _SLACK).earliest
        if begun and Period.on(anchor.today).latest <= nearest.latest:
            return nearest
    return None


def _range(words: str, anchor: _Anchor) -> Period | None:
    ends = _RANGE.fullmatch(words)
    if not ends:
        return None
    first, last = ends.groups()
    if re.fullmatch(r"\d{4}", first) and re.fullmatch(r"\d\d", last):  # 1999-00
        last = str(int(first) + (int(last) - int(first)) % 100)
    if (month := re.match(MONTH, first)) and re.fullmatch(r"\d{1,2}(?: \d{4})?", last):  # May 3-5
        last = f"{month[0]} {last}"
    if first.isdigit() and (era := re.fullmatch(rf"\d+ {_ERA}", last)):  # 218-201 BC
        first = f"{first} {era[1]}"
    end = _single(last, anchor)
    if end is None:
        return None
    year, month_number, _ = end.latest
    start: Period | None
    if re.fullmatch(r"\d{1,2}", first) and end.precision == "day":  # 3-5 May
        start = Period.of(year, month_number, int(first))
    elif re.fullmatch(_WEEKDAY, first) and year > 0:
        start = _single(first, _Anchor(date(*end.latest), False))
    else:
        starts = (_single(first, replace(anchor, year=year - back)) for back in (0, 1))
        start = next((start for start in starts if start and start.earliest <= end.latest), None)
    return start.until(end) if start and start.earliest <= end.latest else None


def _direction(word: str | None, anchor: _Anchor) -> bool | None:
    return {"last": False, "past": False, "previous": False, "next": True, "coming": True}.get(
        word or "", anchor.ahead
    )


def _year(number: str, era: str | None) -> int:
    return 1 - int(number) if era in ("bc", "bce") else int(number)


def _calendar_date(match: re.Match[str], anchor: _Anchor) -> Period | None:
    parts = match.groupdict()
    month = [name[:3] for name in _MONTHS].index(parts["month"][:3]) + 1
    day = int(parts["day"]) if parts.get("day") else None
    if parts["year"]:
        return Period.of(_year(parts["year"], parts["era"]), month, day)
    if anchor.year is not None and not parts["which"] and not parts["relative"]:
        return Period.of(anchor.year, month, day)
    if anchor.today is None:
        return None
    today = anchor.today
    if parts["relative"]:
        return Period.of(
            today.year + {"last": -1, "this": 0, "next": 1}[parts["relative"]], month, day
        )
    readings = list(_in_years(range(today.year - 4, today.year + 5), month, day))
    strict = parts["which"] in ("last", "next")
    ahead = None if parts["which"] == "this" else _direction(parts["which"], anchor)
    now, soon = Period.on(today).earliest, Period.on(today + _SLACK).earliest
    if ahead is None:
        return min(readings, key=lambda p: abs(date(*p.earliest) - today), default=None)
    if ahead:
        return next(
            (p for p in readings if (p.earliest > now if strict else p.latest >= now)), None
        )
    before = (
        p
        for p in reversed(readings)
        if (p.latest < now if strict else p.earliest <= (soon if day else now))
    )
    return next(before, None)


def _in_years(years: range, month: int, day: int | None) -> Iterator[Period]:
    for year in years:
        with suppress(ValueError):  # 29 February
            yield Period.of(year, month, day)


def _numeric_date(match: re.Match[str], _: _Anchor) -> Period | None:
    """Only where day and month cannot be swapped."""
    month, day = sorted(map(int, match.group(1, 2)))
    return Period.of(int(match[3]), month, day) if day > 12 or day == month else None


def _century(match: re.Match[str], _: _Anchor) -> Period:
    years = sorted(_year(str(100 * int(match[1]) - back), match[2]) for back in (0, 99))
    return Period.of(years[0]).until(Period.of(years[1]))


def _shifted(today: date, unit: str, count: int) -> Period:
    """The day, week, month or year that lies `count` of them from today."""
    if unit in ("year", "decade"):
        return Period.of(today.year + count * (10 if unit == "decade" else 1))
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
        return Period.of(year, month + 1)
    days = int(count / 24) if unit == "hour" else count * {"week": 7, "fortnight": 14}.get(unit, 1)
    day = today + timedelta(days)
    if unit not in ("week", "fortnight"):
        return Period.on(day)
    monday = day - timedelta(day.weekday())
    return Period.on(monday).until(Period.on(monday + timedelta(6)))


def _count(words: str) -> int:
    count = 1 if words in ("a", "an") else parse_number(words)
    if not isinstance(count, int):
        raise ValueError(words)
    return count


def _weekday(match: re.Match[str], today: date, anchor: _Anchor) -> Period:
    weekday = [name[:3] for name in _WEEKDAYS].index(match["day"][:3])
    if match["week"]:
        monday = _shifted(today, "week", {"last": -1, "this": 0, "next": 1}[match["week"]]).earliest
        return Period.on(date(*monday) + timedelta(weekday))
    whole_week = 7 if match["which"] in ("last", "past", "previous", "next") else 0
    if _direction(match["which"], anchor):
        return Period.on(today + timedelta((weekday - today.weekday()) % 7 or whole_week))
    return Period.on(today - timedelta((today.weekday() - weekday) % 7 or whole_week))


def _weekend(match: re.Match[str], today: date, anchor: _Anchor) -> Period:
    saturday = today - timedelta((today.weekday() - 5) % 7)
    if today.weekday() < 5:
        saturday += timedelta(7 if _direction(match[1], anchor) else 0)
    else:
        saturday += timedelta({"last": -7, "next": 7}.get(match[1], 0))
    return Period.on(saturday).until(Period.on(saturday + timedelta(1)))


def _ago(match: re.Match[str], today: date, _: _Anchor) -> Period:
    period = _shifted(today, match[2], -_count(match[1]))
    if match[3] and period.precision in ("year", "month"):  # "ten years ago today"
        year, month, _day = period.earliest
        return Period.of(year, month if match[2] == "month" else today.month, today.day)
    return period


def _stretch(match: re.Match[str], today: date, _: _Anchor) -> Period:
    count = _count(match[2] or "a") * (1 if match[1] in ("next", "within") else -1)
    if match[3] == "hour":  # the hour of publication is unknown, so round outward
        count = (count + 23 * (count > 0)) // 24
    unit, size = _STRETCHES.get(match[3], ("days", 1))
    ends = sorted((today, today + relativedelta(**{unit: count * size})))  # type: ignore[arg-type]
    return Period.on(ends[0]).until(Period.on(ends[1]))


_Rule = Callable[[re.Match[str], _Anchor], Period | None]


def _relative(rule: Callable[[re.Match[str], date, _Anchor], Period]) -> _Rule:
    return lambda match, anchor: rule(match, anchor.today, anchor) if anchor.today else None


_WHICH = r"(?:(?:this )?(?P<which>last|past|previous|next|coming|this) )?"
_YEAR = (
    rf"(?: (?P<year>\d{{3,4}}|\d+(?= {_ERA}))(?: (?P<era>{_ERA}))?| (?P<relative>last|this|"
    r"next) year)?"
)
_STEPS = {"last": -1, "previous": -1, "this": 0, "next": 1, None: 0}
_PATTERNS: list[tuple[str, _Rule]] = [
    (rf"{_WHICH}(?:{_WEEKDAY} )?(?P<day>\d{{1,2}}) (?P<month>{MONTH}){_YEAR}", _calendar_date),
    (
        rf"{_WHICH}(?:{_WEEKDAY} )?(?P<month>{MONTH})(?: (?P<day>\d{{1,2}}))??{_YEAR}",
        _calendar_date,
    ),
    (r"(\d{1,2})[/-](\d{1,2})[/-](\d{4})", _numeric_date),
    (r"([1-9]\d{2,3})|(?:ad|ce) (\d{1,4})", lambda m, _: Period.of(int(m[1] or m[2]))),
    (rf"(\d{{1,5}}) ?{_ERA}", lambda m, _: Period.of(_year(m[1], m[2]))),
    (r"(\d{2,3}0)'?s", lambda m, _: Period.of(int(m[1])).until(Period.of(int(m[1]) + 9))),
    (rf"(\d{{1,2}})[ -]century(?: {_ERA})?", _century),
    (rf"{_WHICH}(?P<day>{_WEEKDAY})(?: (?P<week>last|this|next) week)?", _relative(_weekday)),
    (r"(?:(?:this )?(last|past|next|coming|this) )?weekend", _relative(_weekend)),
    (
        "|".join(_DAYS_FROM_NOW),
        _relative(lambda m, today, _: _shifted(today, "day", _DAYS_FROM_NOW[m[0]])),
    ),
    (rf"(?:this |before |after )?{_TIME_OF_DAY}", _relative(lambda m, today, _: Period.on(today))),
    (
        r"(?:(last|previous|this|next) )?(week|month|year)(?:'s)?",
        _relative(lambda m, today, _: _shifted(today, m[2], _STEPS[m[1]])),
    ),
    (
        rf"(?:more than |over )?(.+) {_UNIT}s? (?:ago|earlier|before|prior)( today)?",
        _relative(_ago),
    ),
    (rf"(past|last|next|within)(?: next)? (?:(.+) )?{_UNIT}(?(2)s?)", _relative(_stretch)),
]
_RULES = [(re.compile(pattern, re.ASCII), rule) for pattern, rule in _PATTERNS]

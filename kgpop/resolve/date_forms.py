"""The ways to name one day, month, year or stretch, in words already made plain."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta

from kgpop.periods import Period
from kgpop.resolve.numbers import parse_number

_MONTHS = tuple(names[-1].lower() for names in parserinfo.MONTHS)
_WEEKDAYS = tuple(names[-1].lower() for names in parserinfo.WEEKDAYS)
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
WEEKDAY = rf"(?:{'|'.join(_WEEKDAYS)}|tues|thurs?|{'|'.join(day[:3] for day in _WEEKDAYS)})"
_UNIT = r"(hour|day|night|week|fortnight|month|year|decade)"
ERA = r"(bce?|ce|ad)"
TIME_OF_DAY = r"(?:morning|afternoon|evening|night|overnight|noon|midday|midnight|dawn|hours)"
_DAYS_FROM_NOW = {
    **dict.fromkeys(("today", "tonight", "day"), 0),
    **dict.fromkeys(("yesterday", "previous day", "day before", "prior day", "day prior"), -1),
    **dict.fromkeys(("last night", "night before", "previous night"), -1),
    **{"tomorrow": 1, "day before yesterday": -2, "day after tomorrow": 2},
}
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1, None: 0}
_STRETCHES = {
    **{unit: (f"{unit}s", 1) for unit in ("day", "week", "month", "year")},
    **{"night": ("days", 1), "fortnight": ("weeks", 2), "decade": ("years", 10)},
}
# A day this soon after publication is more likely a time zone's doing than a year old.
SLACK = timedelta(1)


@dataclass(frozen=True, slots=True)
class Anchor:
    today: date | None
    ahead: bool | None
    """Whether the words look forward; None takes the nearest reading."""
    year: int | None = None


def single_date(words: str, anchor: Anchor) -> Period | None:
    words = _HOLIDAYS.get(words, words)
    for pattern, rule in _RULES:
        if match := pattern.fullmatch(words):
            return rule(match, anchor)
    return None


def _direction(word: str | None, anchor: Anchor) -> bool | None:
    return _STEPS[word] > 0 if _STEPS[word] else anchor.ahead


def _year(number: str, era: str | None) -> int:
    return 1 - int(number) if era in ("bc", "bce") else int(number)


def _calendar_date(match: re.Match[str], anchor: Anchor) -> Period | None:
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
        return Period.of(today.year + _STEPS[parts["relative"]], month, day)
    readings = list(_in_years(range(today.year - 4, today.year + 5), month, day))
    strict = parts["which"] in ("last", "next")
    ahead = None if parts["which"] == "this" else _direction(parts["which"], anchor)
    now, soon = Period.on(today).earliest, Period.on(today + SLACK).earliest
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


def _numeric_date(match: re.Match[str], _: Anchor) -> Period | None:
    """Only where day and month cannot be swapped."""
    month, day = sorted(map(int, match.group(1, 2)))
    return Period.of(int(match[3]), month, day) if day > 12 or day == month else None


def _century(match: re.Match[str], _: Anchor) -> Period:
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


def _weekday(match: re.Match[str], today: date, anchor: Anchor) -> Period:
    weekday = [name[:3] for name in _WEEKDAYS].index(match["day"][:3])
    if match["week"]:
        monday = _shifted(today, "week", _STEPS[match["week"]]).earliest
        return Period.on(date(*monday) + timedelta(weekday))
    whole_week = 7 if match["which"] in ("last", "past", "previous", "next") else 0
    if _direction(match["which"], anchor):
        return Period.on(today + timedelta((weekday - today.weekday()) % 7 or whole_week))
    return Period.on(today - timedelta((today.weekday() - weekday) % 7 or whole_week))


def _weekend(match: re.Match[str], today: date, anchor: Anchor) -> Period:
    saturday = today - timedelta((today.weekday() - 5) % 7)
    if today.weekday() < 5:
        saturday += timedelta(7 if _direction(match[1], anchor) else 0)
    else:
        saturday += timedelta({"last": -7, "next": 7}.get(match[1], 0))
    return Period.on(saturday).until(Period.on(saturday + timedelta(1)))


def _ago(match: re.Match[str], today: date, _: Anchor) -> Period:
    period = _shifted(today, match[2], -_count(match[1]))
    if match[3] and period.precision in ("year", "month"):  # "ten years ago today"
        year, month, _day = period.earliest
        return Period.of(year, month if match[2] == "month" else today.month, today.day)
    return period


def _stretch(match: re.Match[str], today: date, _: Anchor) -> Period:
    count = _count(match[2] or "a") * (1 if match[1] in ("next", "within") else -1)
    if match[3] == "hour":  # the hour of publication is unknown, so round outward
        count = (count + 23 * (count > 0)) // 24
    unit, size = _STRETCHES.get(match[3], ("days", 1))
    ends = sorted((today, today + relativedelta(**{unit: count * size})))  # type: ignore[arg-type]
    return Period.on(ends[0]).until(Period.on(ends[1]))


_Rule = Callable[[re.Match[str], Anchor], Period | None]


def _relative(rule: Callable[[re.Match[str], date, Anchor], Period]) -> _Rule:
    return lambda match, anchor: rule(match, anchor.today, anchor) if anchor.today else None


_WHICH = r"(?:(?:this )?(?P<which>last|past|previous|next|coming|this) )?"
_YEAR = (
    rf"(?: (?P<year>\d{{3,4}}|\d+(?= {ERA}))(?: (?P<era>{ERA}))?| (?P<relative>last|this|"
    r"next) year)?"
)

_PATTERNS: list[tuple[str, _Rule]] = [
    (rf"{_WHICH}(?:{WEEKDAY} )?(?P<day>\d{{1,2}}) (?P<month>{MONTH}){_YEAR}", _calendar_date),
    (
        rf"{_WHICH}(?:{WEEKDAY} )?(?P<month>{MONTH})(?: (?P<day>\d{{1,2}}))??{_YEAR}",
        _calendar_date,
    ),
    (r"(\d{1,2})[/-](\d{1,2})[/-](\d{4})", _numeric_date),
    (r"([1-9]\d{2,3})|(?:ad|ce) (\d{1,4})", lambda m, _: Period.of(int(m[1] or m[2]))),
    (rf"(\d{{1,5}}) ?{ERA}", lambda m, _: Period.of(_year(m[1], m[2]))),
    (r"(\d{2,3}0)'?s", lambda m, _: Period.of(int(m[1])).until(Period.of(int(m[1]) + 9))),
    (rf"(\d{{1,2}})[ -]century(?: {ERA})?", _century),
    (rf"{_WHICH}(?P<day>{WEEKDAY})(?: (?P<week>last|this|next) week)?", _relative(_weekday)),
    (r"(?:(?:this )?(last|past|next|coming|this) )?weekend", _relative(_weekend)),
    (
        "|".join(_DAYS_FROM_NOW),
        _relative(lambda m, today, _: _shifted(today, "day", _DAYS_FROM_NOW[m[0]])),
    ),
    (rf"(?:this |before |after )?{TIME_OF_DAY}", _relative(lambda m, today, _: Period.on(today))),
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

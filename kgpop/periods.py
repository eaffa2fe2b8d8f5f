"""A stretch of days, written in ISO 8601 at its precision. Year 0 is 1 BCE."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

Day = tuple[int, int, int]

_ISO = re.compile(
    r"(\d{4}|[+-]\d{4,6})(?:-(\d\d)(?:-(\d\d)(?:T[\d:.]+(?:Z|[+-]\d\d:?\d\d)?)?)?)?", re.ASCII
)
_FIELDS = {"year": 1, "month": 2, "day": 3}


@dataclass(frozen=True, slots=True)
class Period:
    earliest: Day
    latest: Day
    precision: str
    """"day", "month" or "year"; or "range" for anything that takes two dates to write."""

    @classmethod
    def of(cls, year: int, month: int | None = None, day: int | None = None) -> "Period":
        """Raises ValueError for a day that the calendar does not have."""
        if year > 9999:
            raise ValueError(f"the year {year} is too far ahead")
        if month is None:
            return cls((year, 1, 1), (year, 12, 31), "year")
        last = calendar.monthrange(2000 + year % 400, month)[1]
        if day is None:
            return cls((year, month, 1), (year, month, last), "month")
        if not 1 <= day <= last:
            raise ValueError(f"month {month} of {year} has no day {day}")
        return cls((year, month, day), (year, month, day), "day")

    @classmethod
    def on(cls, day: date) -> "Period":
        return cls.of(day.year, day.month, day.day)

    @classmethod
    def parse(cls, written: str) -> "Period | None":
        """Reads "2025", "2025-03", "2025-03-10" and ranges such as "2025-03-10/2025-04"."""
        ends = [_ISO.fullmatch(end) for end in written.split("/", 1)]
        try:
            periods = [cls.of(*map(int, filter(None, end.groups()))) for end in ends if end]
        except ValueError:
            return None
        if len(periods) < len(ends) or periods[0].earliest > periods[-1].latest:
            return None
        return periods[0].until(periods[-1])

    @property
    def days(self) -> tuple[int, int]:
        """Its first and last day, counted as `date.toordinal` does, but for any year."""
        return _ordinal(*self.earliest), _ordinal(*self.latest)

    def until(self, other: "Period") -> "Period":
        return self if self == other else Period(self.earliest, other.latest, "range")

    def __str__(self) -> str:
        if self.precision != "range":
            return iso(self.earliest[: _FIELDS[self.precision]])
        for size in (1, 2, 3):
            first, last = self.earliest[:size], self.latest[:size]
            if (Period.of(*first).earliest, Period.of(*last).latest) == (
                self.earliest,
                self.latest,
            ):
                break
        return f"{iso(first)}/{iso(last)}"


def _ordinal(year: int, month: int, day: int) -> int:
    cycles, year = divmod(year - 1, 400)
    return cycles * 146_097 + date(year + 1, month, day).toordinal()


def iso(fields: tuple[int, ...]) -> str:
    year, *rest = fields
    return "-".join([f"{year:05d}" if year < 0 else f"{year:04d}", *(f"{n:02d}" for n in rest)])

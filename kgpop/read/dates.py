"""A record's publication date, however it was spelled."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from dateutil import parser

from kgpop.errors import KgpopError

DATE_ORDERS = ("dmy", "mdy")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?=$|[T ]\d)")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})[./ -]+(\d{1,2})[./ -]+(?:\d{4}|\d\d)(?![\d:])")
_MISSING = ("", "na", "n/a", "nan", "nat", "null", "none", "unknown", "-", "#n/a")


class _FixedCentury(parser.parserinfo):
    """dateutil would place a two-digit year by today's clock."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if year >= 100 or century_specified else year + (1900 if year >= 50 else 2000)


@lru_cache(maxsize=4096)
def read_date(written: str, order: str | None = None) -> str | None:
    """ISO 8601, cut to the precision given. The day is the one written, whatever the time zone."""
    written = written.strip()
    if written.lower() in _MISSING:
        return None
    try:
        return _parse(written, order)
    except (ValueError, OverflowError) as error:
        raise KgpopError(
            f"cannot read the date {written!r:.60}; write it like 2025-03-12"
        ) from error


def _parse(written: str, order: str | None) -> str:
    if _ISO.match(written):
        return datetime.fromisoformat(written[:10]).date().isoformat()
    if written.isdigit() and len(written) in (10, 13) and written[0] == "1":  # Unix time
        return datetime.fromtimestamp(int(written[:10]), UTC).date().isoformat()
    if len(written) > 80 or (written.isdigit() and len(written) not in (4, 8, 12, 14)):
        raise ValueError(written)
    numeric = _DAY_AND_MONTH.search(written)
    if numeric and order is None and len({n for n in map(int, numeric.groups()) if n <= 12}) == 2:
        raise KgpopError(
            f"day and month could be swapped in the date {written!r}; "
            "say which with --date-order dmy or --date-order mdy"
        )
    # A field that differs between two defaults was not written.
    first, second = (
        parser.parse(
            written,
            _FixedCentury(),
            default=default,
            ignoretz=True,
            dayfirst=bool(numeric) and order == "dmy",
        )
        for default in (datetime(1604, 1, 1), datetime(1608, 3, 2))
    )
    if first.year != second.year:
        raise ValueError(written)
    size = 4 if first.month != second.month else 7 if first.day != second.day else 10
    return first.date().isoformat()[:size]

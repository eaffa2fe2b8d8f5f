"""QuickStatements V1 has no escaping, so text must be made harmless."""

import re
from decimal import Decimal
from urllib.parse import quote

from kgpop.handover.evidence import BOUNDS, PRECISIONS, TOLLS, Source, Stated
from kgpop.periods import Period
from kgpop.sentences import plain

LONGEST_TEXT, LONGEST_LABEL = 1_500, 250
_LAST_JULIAN_YEAR = 1582


def quoted(words: str) -> str:
    """Bars part columns and commands, and /* begins an edit summary."""
    safe = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", plain(words)).replace("|", "/").replace('"', "'")
    return '"' + re.sub(r"(?<=/)(?=\*)|(?<=\*)(?=/)", " ", safe) + '"'


def time(period: Period) -> str:
    """Wikidata has no year 0, writes what it does not know as 00, and takes old days as Julian."""
    year, month, day = period.earliest
    precision = PRECISIONS[period.precision]
    signed = f"+{year:04d}" if year > 0 else f"-{1 - year:04d}"
    written = (
        f"{signed}-{month * (precision > 9):02d}-{day * (precision > 10):02d}T00:00:00Z/{precision}"
    )
    return written + "/J" * (period.earliest < (_LAST_JULIAN_YEAR, 10, 15))


def quantity(written: str) -> str:
    return f"{Decimal(written):f}"


def qualifiers(stated: Stated) -> list[str]:
    bound = ["P1480", BOUNDS[stated.bound]] if stated.bound else []
    as_of = stated.source.published if stated.property in TOLLS else None
    return bound + (["P585", time(as_of)] if as_of else [])


def reference(source: Source, with_quote: bool) -> list[str]:
    url = quote(source.url or "", safe="%/:?#[]@!$&'()+,;=~")
    columns = [f"S{source.url_property[1:]}", f'"{url}"']
    columns += ["S813", time(source.retrieved)] if source.retrieved else []
    fits = with_quote and len(words := quoted(source.quote)) <= LONGEST_TEXT
    return columns + (["S1683", f"en:{words}"] if fits else [])

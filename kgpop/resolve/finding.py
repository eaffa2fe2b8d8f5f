"""Where a text has dates and numbers, for when no extractor has marked them."""

import re

from kgpop.events import Span

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|"
    r"Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b(?:(?:\s?[-–]\s?|\sto\s)\d{1,2}(?:st|nd|rd|th)?\b)?"
_YEAR = r"(?:\d{1,4}\s(?:BCE?|CE|AD)|\d{3,4})\b"
_DATE = re.compile(
    rf"(?<![\w$£€])(?<!\d[.,])(?:\d{{4}}-\d\d-\d\d|"
    rf"(?:{_DAY}\s(?:of\s)?{_MONTH}|{_MONTH}\.?\s{_DAY})(?:,?\s{_YEAR})?|{_MONTH},?\s(?:of\s)?{_YEAR}|"
    r"\d{1,4}\s(?:BCE?|CE|AD)|(?:1\d|20)\d\d|(?<=[Ii]n\s)\d{3}|"
    r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|[Yy]esterday|[Tt]oday)(?!\w|[.,]\d)"
)
_NUMBER_WORD = (
    r"(?:one(?! of)|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|"
    r"six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozen|hundred|thousand|"
    r"(?:[mb]|tr)illion)\b"
)
_NUMBER = re.compile(
    rf"(?<!\w)(?<!\d[.,:])(?:\d+(?:,\d{{3}})*(?:\.\d+)?(?!\w|[.,:]\d)|{_NUMBER_WORD})"
    rf"(?:(?:[\s-]|(?<=hundred) and ){_NUMBER_WORD})*",
    re.IGNORECASE,
)


def find_dates(text: str) -> list[Span]:
    return [Span.of(text, *found.span()) for found in _DATE.finditer(text)]


def find_numbers(text: str) -> list[Span]:
    return [Span.of(text, *found.span()) for found in _NUMBER.finditer(text)]

"""Numbers in digits or words, and the bounds that the words around them set."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from text_to_num import text2num

from kgpop.events import Value

_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "k": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "m": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "bn": 10**9,
}
_DIGITS = re.compile(
    rf"(\d{{1,3}}(?:,\d\d)*(?:[, ]\d{{3}})+(?:\.\d+)?|"
    rf"\d{{1,15}}(?:\. ?\d{{1,6}})?) ?({'|'.join(_SCALES)})?",
    re.ASCII,
)
_BOUNDS = {
    "at least": r"at least|not? (?:fewer|less) than|a minimum of",
    "at most": r"at most|up to|as many as|not? more than|a maximum of",
    "more than": (
        r"more than|over|upwards? of|in excess of|above|exceed(?:s|ed|ing)?|surpass(?:es|ed|"
        r"ing)?|top(?:s|ped)|past|pass(?:es|ed)"
    ),
    "less than": r"(?:fewer|less) than|under|below",
    "about": (
        r"about|around|approximately|roughly|some|nearly|almost|close to|"
        r"(?:an )?estimated(?: at)?|circa"
    ),
}
_ANY_BOUND = "|".join(f"(?P<b{n}>{words})" for n, words in enumerate(_BOUNDS.values()))
_BOUND_BEFORE = re.compile(rf"\b(?:{_ANY_BOUND})(?: an?| another| an additional| a further)?$")
_BOUND_WITHIN = re.compile(rf"(?:{_ANY_BOUND}) ")
_OR_MORE = re.compile(r"\+| ?(?:or more|-plus)\b")
_COUNTED = re.compile(r" (?!(?:hundred|thousand|\w+llion|dozen|percent)s?$)[a-z]+$")
_RANGE = re.compile(r"(?:between )?(.+?)(?: to | or | and |(?<=\d) ?[-–] ?(?=\d))(.+)")
_NAMED_MAGNITUDE = re.compile(r"^(?:magnitude|mw?)[ -]?(?=\d)|[ -]magnitude$")
_TWO_ENDS = re.compile(r"(?:[Bb]etween N and |(?<!from )N(?: to | or | ?[-–] ?))$")
_LONGEST = 80


def parse_number(text: str) -> int | float | None:
    """None for anything that is not one exact number, such as "dozens"."""
    text = _NAMED_MAGNITUDE.sub("", " ".join(text.lower().split()))
    if len(text) > _LONGEST or re.search(r"(?:hundred|thousand|llion|dozen)s", text):
        return None
    if digits := _DIGITS.fullmatch(text):
        number = Decimal(re.sub("[, ]", "", digits[1])) * _SCALES.get(digits[2], 1)
        return int(number) if number == int(number) else float(number)
    if halved := re.fullmatch(r"half an? (\w+)|a half[ -](\w+)", text):
        return _SCALES.get(halved[1] or halved[2], 0) // 2 or None
    if (half := re.fullmatch(r"(.+) and a half (\w+)", text)) and half[2] in _SCALES:
        whole = parse_number(half[1])
        return None if whole is None else round((whole + 0.5) * _SCALES[half[2]])
    if dozens := re.fullmatch(r"(?:(\w+) )?dozen", text):
        count = 1 if dozens[1] in (None, "a") else parse_number(dozens[1])
        return count and count * 12
    try:
        return int(text2num(re.sub(r"^an? (?=\w)", "one ", text), "en"))
    except ValueError:
        return None


def resolve_number(
    text: str, before: str = "", after: str = ""
) -> tuple[int | float, str | None] | None:
    """The number and its bound. A range counts as at least its lower end."""
    text = " ".join(text.lower().split())[: _LONGEST + 1]
    found = _BOUND_WITHIN.match(text)
    if found:
        text = text[found.end() :]
    found = found or _BOUND_BEFORE.search(" ".join(before.lower().split()))
    bound = list(_BOUNDS)[int(found.lastgroup[1:])] if found and found.lastgroup else None
    if open_ended := _OR_MORE.search(text):
        text = text[: open_ended.start()]
    if open_ended or _OR_MORE.match(after):
        bound = bound or "at least"
    for words in (text, _COUNTED.sub("", text)):
        if (number := parse_number(words)) is not None:
            return number, bound
        if (lowest := _lower_end(words)) is not None:
            return lowest, "at least"
    return None


def _lower_end(text: str) -> int | float | None:
    ends = _RANGE.fullmatch(text)
    low, high = (parse_number(ends[1]), parse_number(ends[2])) if ends else (None, None)
    if not ends or low is None or high is None or low > high:
        return None
    # The scale is said once: "2 to 3 million", "20-30,000".
    scale = 1000 if ends[2].endswith(",000") else _SCALES.get(ends[2].rpartition(" ")[2], 1)
    return round(low * scale) if high / 10 <= low * scale <= high and scale > 1 else low


def bound_ranges(values: tuple[Value, ...], text: str) -> tuple[Value, ...]:
    """The two numbers of "between 20 and 30" are bounds, not two counts."""
    numbers = sorted(
        (v for v in values if isinstance(v.value, int | float)), key=lambda v: v.span.start
    )
    bounds: dict[Value, str] = {}
    for low, high in pairwise(numbers):
        words = (
            text[max(0, low.span.start - 8) : low.span.start]
            + "N"
            + text[low.span.end : high.span.start]
        )
        if low.property == high.property and _TWO_ENDS.search(words):
            bounds |= {low: low.bound or "at least", high: "at most"}
    return tuple(replace(v, bound=bounds[v]) if v in bounds else v for v in values)

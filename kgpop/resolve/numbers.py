"""Numbers in digits or words, and the bounds that the words around them set."""

import re
from decimal import Decimal

from text_to_num import text2num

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
    rf"(\d{{1,3}}(?:[, ]\d{{3}})+(?:\.\d+)?|\d{{1,15}}(?:\. ?\d{{1,6}})?) ?({'|'.join(_SCALES)})?",
    re.ASCII,
)
_BOUNDS = {
    "at least": r"at least|no (?:fewer|less) than|not less than|a minimum of",
    "at most": r"at most|up to|as many as|no more than|not more than|a maximum of",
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
_LOWER_BOUND_AFTER = re.compile(r"\+| ?(?:or more|-plus)\b")
_RANGE = re.compile(r"(?:between )?(.+?)(?: to | or | and |(?<=\d) ?[-–] ?(?=\d))(.+)")
_NAMED_MAGNITUDE = re.compile(r"^(?:magnitude|mw?)[ -]?(?=\d)|[ -]magnitude$")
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
    number = parse_number(text.removesuffix("+"))
    if number is not None:
        open_ended = text.endswith("+") or _LOWER_BOUND_AFTER.match(after)
        return number, bound or ("at least" if open_ended else None)
    if ends := _RANGE.fullmatch(text):
        low, high = parse_number(ends[1]), parse_number(ends[2])
        scale = _SCALES.get(ends[2].rpartition(" ")[2], 1)
        if low is not None and high is not None:
            low = low * scale if low * scale <= high else low  # "2 to 3 million"
            return (int(low) if low == int(low) else low), "at least"
    if counted := re.fullmatch(r"(.+?) (?:people|persons|others|dead|deaths|lives)", text):
        number = parse_number(counted[1])
    return None if number is None else (number, bound)

"""The words of English Wikipedia's commonest templates within a sentence."""

import re
from collections.abc import Sequence

_MONTHS = "January February March April May June July August September October November December"
_FOOTNOTE = re.compile(
    r"(?:sfn|efn|harv|refn|cite |citation|anchor|use |dead link|clarif|according|better source|"
    r"failed verif|page needed).*|r|rp|cn|fact|wh(?:en|o|ich)|by whom|dubious|vague|update inline"
)
_FIXED = {
    "nbsp": " ",
    "snd": " – ",
    "spnd": " – ",
    "ndash": "–",
    "mdash": "—",
    "'": "'",
    "'s": "'s",
}
_BEFORE = {
    "circa": "c. ",
    "c.": "c. ",
    "us$": "US$",
    "usd": "US$",
    "formatnum": "",
    "nihongo": "",
    "ill": "",
}
_SHIP = re.compile(r"uss|hm[acnz]{0,2}s|sms|ss|mv|ms|rms")


def render(name: str, arguments: Sequence[str]) -> str | None:
    """None for a template that is not known."""
    key = name.lower()
    if key in _FIXED or _FOOTNOTE.fullmatch(key):
        return _FIXED.get(key, "")
    if not arguments:
        return None
    if key in _BEFORE:
        return _BEFORE[key] + arguments[0]
    if _SHIP.fullmatch(key):
        return f"{name.upper()} {arguments[0]}"
    if key == "m":  # an earthquake's magnitude
        return " ".join([f"M{arguments[0]}", *arguments[1:2]])
    if key in ("convert", "cvt"):
        is_range = len(arguments) > 3 and arguments[2][:1].isdigit()
        return " ".join(arguments[: 4 if is_range else 2])
    if key in ("start date", "end date", "date", "as of"):
        return ("as of " if key == "as of" else "") + _date(arguments[:3])
    return None


def _date(parts: Sequence[str]) -> str:
    year, month, day = [*parts, "", ""][:3]
    months = dict(enumerate(_MONTHS.split(), 1))
    if not re.fullmatch(r"\d\d?", month, re.ASCII):
        return year
    return " ".join(filter(None, (day.lstrip("0"), months.get(int(month)), year)))

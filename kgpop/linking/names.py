"""The names within a value's words."""

import re
from collections.abc import Iterator

TITLE = (
    r"(?:President|Minister|Chancellor|Premier|Secretary|Senator|Governor|Mayor|King|Queen|"
    r"Prince|Princess|Pope|Sheikh|Ayatollah|General|Colonel|Admiral|Judge|Justice|Ambassador|"
    r"Speaker|Leader|Chair(?:man|woman)?|Commissioner|Representative|Prosecutor|CEO|MP|Sir|Dame|"
    r"Lord|Emperor|(?:Mrs?|Ms|Dr|Sen|Rep|Gov|Gen|Prof)\.?|"
    r"president|minister|chancellor|leader|chief|spokes(?:man|woman|person)|candidate|journalist|"
    r"activist|senator|governor|mayor|commander|businessman|envoy|ambassador)"
)
_WORD = r"(?:(?:al|el)-)?[A-ZÀ-ÞĀ-Ž][\w'’-]*(?<!['’]s)(?<!['’])\.??"
PERSONAL = rf"{_WORD}(?: (?:(?:[A-Z]\.|de|da|van|von|der|bin|ibn) ){{0,2}}{_WORD}){{0,3}}"
_TITLED = re.compile(rf".*\b{TITLE}(?: of (?:the )?[A-Z]\w+)? ({PERSONAL})")
_APPOSED = re.compile(
    r".*\b(?:group|company|firm|party|giant|carrier|airline|bank|club|"
    r"(?:city|town|port|village) of|"
    r"capital(?: city)?,?) ([A-ZÀ-Þ].*)"
)
_EDGES = re.compile(r"^(?:the )?['\"‘“]?|['’]s$|['\"’”]$")


def bare(words: str) -> str:
    return _EDGES.sub("", words)


def personal_name(words: str) -> str | None:
    """Of "Moldovan President Maia Sandu", Maia Sandu."""
    titled = _TITLED.fullmatch(bare(words))
    return titled[1] if titled else None


def names_in(words: str) -> Iterator[tuple[str, bool]]:
    """The fullest first, each with whether it must be a person's."""
    words = bare(words)
    if (words.islower() and "." not in words) or len(words) > 150:
        return
    yield words, False
    if words.startswith("The "):
        yield words[4:], False
    if name := personal_name(words):
        yield name, True
    elif apposed := _APPOSED.fullmatch(words):
        yield apposed[1].partition(", ")[0], False
    elif ", " in words:
        yield words.partition(", ")[0], False

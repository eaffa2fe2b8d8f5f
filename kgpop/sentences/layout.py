"""A text's paragraphs, through hard wraps, headlines, lists and front matter."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from kgpop.sentences.datelines import find_dateline

FRONT_MATTER = re.compile(r"--- *\r?\n((?:[\w-]+:.*\n)(?:.*\n){0,200}?)--- *\r?(?:\n|$)")
_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_MARKUP = re.compile(r"\s*(?:(?P<heading>#{1,6})\s+|(?P<item>[-*+•]|\d{1,2}[.)])\s+|>+\s*)")
_RULE = re.compile(r"\s*(?:(?:[-=_*~]\s*){3,}|```\w*\s*)$")
_OPEN_ENDED = re.compile(
    r"(?:[,;\-–—]|\b(?:the|an?|of|and|or|to|in|on|at|by|for|with|from|that|against|as))\s*$"
)
_FULL_STOP = re.compile(r"(?:[a-z0-9)]\.|[!?])[\"'”’)]*(?:\s*$|\s+[A-Z][a-z]+ [a-z])")
_OPENER = re.compile(r"\s*(?:The|An?|By|In|On|At|It|He|She|They|This|But) ")
_NARROW, _WIDEST = 50, 140


def paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """A single line break ends a paragraph only where the text was not merely wrapped."""
    for block in _blocks(text):
        lines = [line[0] for line in block]
        # Lines with no full stop among them are headlines or a list.
        is_prose = any(map(_FULL_STOP.search, lines))
        first = 0
        for number, (line, following) in enumerate(zip_longest(lines, lines[1:])):
            under_way = number > first and not _FULL_STOP.search(lines[number - 1])
            if following is None or not _wraps(line, following, is_prose, under_way):
                markup = _MARKUP.match(lines[first])
                yield block[first].start() + (markup.end() if markup else 0), block[number].end()
                first = number + 1


def _blocks(text: str) -> Iterator[list[re.Match[str]]]:
    """Runs of lines with no blank line or rule between them."""
    block: list[re.Match[str]] = []
    front = FRONT_MATTER.match(text)
    for line in _LINE.finditer(text, front.end() if front else 0):
        if line[0].isspace() or _RULE.match(line[0]):
            continue
        if block and text[block[-1].end() : line.start()] not in ("\n", "\r\n", "\r"):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _wraps(line: str, following: str, is_prose: bool, under_way: bool) -> bool:
    here, below = _MARKUP.match(line), _MARKUP.match(following)
    if here and here["heading"]:
        return False
    if below and (below["heading"] or below["item"]):
        # "... on March" over "12. Then ..." is a wrapped date, not a list.
        if not below[0].strip()[0].isdigit() or here or line.rstrip().endswith((".", ":")):
            return False
    elif following.lstrip()[0].islower() or _OPEN_ENDED.search(line[-12:]):
        return True
    if (
        not is_prose
        or max(len(line), len(following)) > _WIDEST
        or _OPENER.match(following)
        or find_dateline(following)
    ):
        return False
    # A wrap explains the break if the next word would not have fitted.
    needed = len(line) + 1 + len(following.split(maxsplit=1)[0])
    return under_way or needed > len(following) * (0.6 if len(following) < _NARROW else 0.9)

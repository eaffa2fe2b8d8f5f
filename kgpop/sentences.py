"""A text's sentences, as offsets into the text as it was given."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

import sentencex

from kgpop.events import Span

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_MARKUP = re.compile(r"\s*(?:(?P<heading>#{1,6})\s+|(?P<item>[-*+•]|\d{1,2}[.)])\s+|>+\s*)")
_RULE = re.compile(r"\s*(?:(?:[-=_*~]\s*){3,}|```\w*\s*)$")
_OPEN_ENDED = re.compile(
    r"(?:[,;\-–—]|\b(?:the|an?|of|and|or|to|in|on|at|by|for|with|from|that|against|as))\s*$"
)
_FULL_STOP = re.compile(r"(?:[a-z0-9)]\.|[!?])[\"'”’)]*(?:\s*$|\s+[A-Z][a-z]+ [a-z])")
_NARROW, _WIDEST = 50, 140
_AGENCY = r"\([A-Za-z][\w .&/'-]{0,40}\)"
_DAY = r"(?:[A-Z][a-z]{2,8}\.? \d{1,2}|\d{1,2} [A-Z][a-z]{2,8}\.?)(?:,? \d{4})?"
_TOWN = (
    rf"(?:[A-ZÀ-Þ][A-ZÀ-Þ.'’/ -]{{2,40}}?|[A-Z][a-z]+(?: [A-Z][a-z]+)?(?=[\w,. ]{{0,60}}{_AGENCY}))"
)
_WHERE = rf"{_TOWN}(?:, ?[A-Z][A-Za-z. '-]{{1,30}}?){{0,2}}?"
_DATELINE = re.compile(
    rf"\s*(?:(?P<place>{_WHERE})(?:,? {_DAY})?(?: ?{_AGENCY})?|(?:{_DAY} )?{_AGENCY})"
    r"(?: ?(?:--|[–—]) ?| - |(?<=\)) ?[-:] ?)(?=\W?[A-Z0-9])"
)
_NOT_SPACE = re.compile(r"\S(?:.*\S)?", re.DOTALL)
_NOT_PROSE = re.compile(
    r"[^\S ]|[\x00-\x1f\ufeff]|\*\*|__|\[(?=[^\[\]\n]{1,200}\]\()|"
    r"\]\([^\s()]{0,500}(?:\([^\s()]{0,100}\)[^\s()]{0,100})?\)"
)
_WORD = re.compile(r"\w")


def split_sentences(text: str) -> list[Span]:
    """Every sentence with a word in it. Datelines and list marks belong to no sentence."""
    flat = flatten(text)
    sentences = []
    for start, end in _paragraphs(text):
        if dateline := _DATELINE.match(flat, start, end):
            start = dateline.end()
        for found in sentencex.get_sentence_boundaries("en", flat[start:end]):
            words = _NOT_SPACE.search(
                flat, start + found["start_index"], start + found["end_index"]
            )
            if words and _WORD.search(words[0]):
                sentences.append(Span.of(text, *words.span()))
    return sentences


def dateline_place(text: str) -> str | None:
    """Where a story was filed, from a dateline under at most a headline and a byline."""
    for line in _LINE.findall(text, 0, 1000)[:4]:
        if dateline := _DATELINE.match(line):
            return dateline["place"]
    return None


def flatten(text: str) -> str:
    """Line breaks, control characters and Markdown marks become spaces, so that offsets hold."""
    return _NOT_PROSE.sub(lambda marks: " " * len(marks[0]), text)


def plain(words: str) -> str:
    """Words as a label: on one line, with their accents composed."""
    return unicodedata.normalize("NFC", " ".join(flatten(words).split())) or words


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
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
    for line in _LINE.finditer(text):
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
    if not is_prose or max(len(line), len(following)) > _WIDEST or _DATELINE.match(following):
        return False
    # A wrap explains the break if the next word would not have fitted.
    needed = len(line) + 1 + len(following.split(maxsplit=1)[0])
    return under_way or needed > len(following) * (0.6 if len(following) < _NARROW else 0.9)

"""A text's sentences, as offsets into the text as it was given."""

import re
import unicodedata

import sentencex

from kgpop.events import Span
from kgpop.sentences.datelines import find_dateline
from kgpop.sentences.layout import paragraphs

_NOT_SPACE = re.compile(r"\S(?:.*\S)?", re.DOTALL)
_NOT_PROSE = re.compile(
    r"[^\S ]|[\x00-\x1f\ufeff]|\*\*|__|\[(?=[^\[\]\n]{1,200}\]\()|"
    r"\]\([^\s()]{0,500}(?:\([^\s()]{0,100}\)[^\s()]{0,100})?\)"
)
# Marks that the splitter would take for a sentence's end ("4 a.m. Monday") or a quotation ("'90s").
_MISLEADING = re.compile(
    r"(?<=[ap]\.m)\.(?= +(?:[A-Z][a-z]+day\b|[A-Z]{1,3}[TC]\b|"
    r"(?:Eastern|Central|Pacific)\b|[A-Z][a-z]+\.? (?:\d|time)))"
    r"|['‘](?=\d\d)"
)
_WORD = re.compile(r"\w")


def split_sentences(text: str) -> list[Span]:
    """Every sentence with a word in it. Datelines and list marks belong to no sentence."""
    flat = _MISLEADING.sub("_", flatten(text))
    sentences = []
    for start, end in paragraphs(text):
        if dateline := find_dateline(flat, start, end):
            start = dateline.end()
        for found in sentencex.get_sentence_boundaries("en", flat[start:end]):
            first, stop = start + found["start_index"], start + found["end_index"]
            words = _NOT_SPACE.search(flat, first, stop)
            if words and _WORD.search(words[0]):
                sentences.append(Span.of(text, *words.span()))
    return sentences


def flatten(text: str) -> str:
    """Line breaks, control characters and Markdown marks become spaces, so that offsets hold."""
    return _NOT_PROSE.sub(lambda marks: " " * len(marks[0]), text)


def plain(words: str) -> str:
    """Words as a label: on one line, with their accents composed."""
    return unicodedata.normalize("NFC", " ".join(flatten(words).split())) or words

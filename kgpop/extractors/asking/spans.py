"""Words that a model quotes, back to their place in the sentence."""

import re
from difflib import SequenceMatcher

from kgpop.events import Span
from kgpop.gazetteer.names import fold

_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f]|(?<=\d)[.,](?=\d))*")
_ARTICLES = ("the", "a", "an")
_NAME = re.compile(r"\b[A-ZÀ-Þ][\w&]*(?:(?:[ -]|\.(?=[A-Z])| (?:&|of|de) )[A-ZÀ-Þ][\w&]*)*")


def occurrences(sentence: str, quoted: str) -> list[Span]:
    """Whole words only: "5" is not in "2015". Case, accents and punctuation may differ."""
    words = list(_WORD.finditer(sentence))
    folded, wanted = [_key(word[0]) for word in words], _keys(quoted)
    for keys in filter(None, (wanted, wanted[1:] if wanted[:1] and wanted[0] in _ARTICLES else [])):
        starts = (n for n in range(len(words)) if folded[n : n + len(keys)] == keys)
        edges = [(words[n].start(), words[n + len(keys) - 1].end()) for n in starts]
        if edges:
            return [_with_marks(sentence, quoted.strip(), *edge) for edge in edges]
    return []


def locate(sentence: str, quoted: str, before: str = "", near: Span | None = None) -> Span | None:
    """Of several occurrences: the one after the words `before`, or else the nearest to `near`."""
    lead = _keys(before)

    def fit(span: Span) -> tuple[bool, int, bool, int]:
        preceding = _keys(sentence[: span.start])[-len(lead) :] if lead else []
        shared = SequenceMatcher(None, lead, preceding).find_longest_match().size
        distance = max(span.start - near.end, near.start - span.end, 0) if near else 0
        return bool(lead) and preceding == lead, shared, span.text == quoted.strip(), -distance

    return max(occurrences(sentence, quoted), key=fit, default=None)


def proper_names(sentence: str) -> list[Span]:
    return [Span.of(sentence, *name.span()) for name in _NAME.finditer(sentence)]


def marked(sentence: str, span: Span) -> str:
    """A flattened sentence has no such marks of its own."""
    return f"{sentence[: span.start]}**{span.text}**{sentence[span.end :]}"


def adjoin(sentence: str, first: Span, second: Span) -> bool:
    """Two triggers that do, as in "bomb attack", report one event."""
    return not sentence[min(first.end, second.end) : max(first.start, second.start)].strip(" -")


def _key(word: str) -> str:
    return word.replace(",", "") if word[0].isdigit() else fold(word)


def _keys(words: str) -> list[str]:
    return [_key(word) for word in _WORD.findall(words)]


def _with_marks(sentence: str, quoted: str, start: int, end: int) -> Span:
    """ "$5m" and "U.S." keep their signs, where the sentence has them too."""
    at = sentence.find(quoted, max(0, start - 2), end + 2)
    is_exact = 0 <= at <= start and end <= at + len(quoted)
    return Span.of(sentence, at, at + len(quoted)) if is_exact else Span.of(sentence, start, end)

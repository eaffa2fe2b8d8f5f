"""Sentences to the token windows that the encoder reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from kgpop.events import Span
from kgpop.sentences import flatten

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

WINDOW = 160
OVERLAP = 64
# A token's shape tells an uncased encoder "US" from "us" and "Turkey" from "turkey".
UNKNOWN_SHAPE, LOWER, TITLE, UPPER = range(4)
_IS_UPPER = np.array([chr(code).isupper() for code in range(0x600)] + [False])


@dataclass(frozen=True, slots=True)
class Window:
    """Tokens, with a special one at each end. Offsets are into the sentence's text."""

    sentence: Span
    ids: Ints
    shapes: Ints
    starts: Ints
    word_ends: Ints
    heads: Ints
    """For each token, the first token of its word."""
    own: range
    """The tokens whose events this window reports; the others are context."""

    def __len__(self) -> int:
        return len(self.ids)

    def span(self, first: int, last: int) -> Span:
        start, end = int(self.starts[first]), int(self.word_ends[last])
        words = self.sentence.text[start:end]
        start += self.sentence.start + len(words) - len(words.lstrip())
        return Span(words.strip(), start, start + len(words.strip()))

    def anchor(self, tokens: range, dyadic: bool) -> int:
        """A trigger starts with its verb; a name ends with its noun."""
        return int(self.heads[tokens[0 if dyadic else -1]])

    def tokens(self, start: int, end: int) -> range:
        """The whole words that overlap these offsets of the sentence."""
        first = 1 + int(np.searchsorted(self.word_ends[1:-1], start, "right"))
        stop = 1 + int(np.searchsorted(self.starts[self.heads[1:-1]], end, "left"))
        return range(first, stop)


def prepare_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in the news is text
    return tokenizer


def make_windows(tokenizer: Tokenizer, sentence: Span) -> Iterator[Window]:
    text = flatten(sentence.text)
    encoding: Encoding = tokenizer.encode(text)
    ids = np.array(encoding.ids, np.int64)
    count = len(ids) - 2
    if count <= 0:
        return
    starts, ends = np.array(encoding.offsets, np.int64).T
    words = np.array([-1, *encoding.word_ids[1:-1], -2])
    opens = np.concatenate(([True], words[1:] != words[:-1]))
    firsts, word = np.flatnonzero(opens), np.cumsum(opens) - 1
    word_ends = ends[np.append(firsts[1:], len(ids)) - 1][word]
    heads, shapes = firsts[word], _shapes(text, starts, ends)
    if count <= WINDOW:
        yield Window(sentence, ids, shapes, starts, word_ends, heads, range(1, count + 1))
        return
    for first in range(0, count - OVERLAP, WINDOW - OVERLAP):
        size = min(WINDOW, count - first)
        taken = np.r_[0, first + 1 : first + size + 1, count + 1]
        own = range(
            1 + (OVERLAP // 2 if first else 0),
            1 + size - (OVERLAP // 2 if first + size < count else 0),
        )
        local_heads = np.r_[0, np.maximum(heads[taken[1:-1]] - first, 1), size + 1]
        yield Window(
            sentence, ids[taken], shapes[taken], starts[taken], word_ends[taken], local_heads, own
        )


def _shapes(text: str, starts: Ints, ends: Ints) -> Ints:
    if text.isupper() or text.islower():
        return np.full(len(starts), UNKNOWN_SHAPE)
    codes = np.frombuffer(f"{text}  ".encode("utf-32-le"), np.uint32)
    upper = _IS_UPPER[np.minimum(codes, len(_IS_UPPER) - 1)]
    shapes: Ints = LOWER + upper[starts] + (upper[starts] & upper[starts + 1] & (ends - starts > 1))
    shapes[[0, -1]] = UNKNOWN_SHAPE
    return shapes


def equal_length_batches(windows: Sequence[Window], tokens: int) -> Iterator[list[int]]:
    """Indexes of windows of one length: with no padding, none can affect another."""
    batch: list[int] = []
    for index in sorted(range(len(windows)), key=lambda index: len(windows[index])):
        length = len(windows[index])
        if batch and (length != len(windows[batch[0]]) or length * (len(batch) + 1) > tokens):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch

"""What the network says of a sentence from one anchor, and the runs of tokens that it tags."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from kgpop.events import Span
from kgpop.extractors.tagger.labels import ALLEGED, BEGINS, INSIDE, Thresholds
from kgpop.extractors.tagger.windows import Floats, Ints

# Of the value threshold: where a span ends, and what an act's likeliest agent or patient needs.
_EDGE_SHARE, _ACTOR_SHARE = 0.4, 0.6


class Network(Protocol):
    def encode(self, ids: Ints, shapes: Ints) -> Sequence[Floats]:
        """Token states, and each token's logit as an anchor of each ontology."""

    def read_events(self, states: Floats, anchors: Ints, heads: Ints) -> Sequence[Floats]:
        """For one anchor a row: logits of classes, several classes, modalities and slot tags."""

    def read_actors(self, states: Floats, firsts: Ints, lasts: Ints) -> Sequence[Floats]:
        """For one span a row: logits of roles, of countries, and of tokens that tell one."""


class Readings(NamedTuple):
    """What the event head says from each candidate anchor."""

    anchors: Ints
    classes: Floats
    several: Floats
    modalities: Floats
    tags: Floats


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32, copy=False)
    return probabilities


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    probabilities: Floats = weights / weights.sum(-1, keepdims=True)
    return probabilities


def read_anchors(
    network: Network, words: Ints, states: Floats, rows: Ints, anchors: Ints, heads: Ints
) -> Readings:
    classes, several, modalities, tags = network.read_events(states[rows], anchors, heads)
    # Every token of a word takes the tags of its first.
    tags = sigmoid(np.take_along_axis(tags, words[rows][:, :, None, None], axis=1))
    tags[:, [0, -1]] = 0
    tags[..., BEGINS] *= (words[rows] == np.arange(words.shape[1]))[:, :, None]
    return Readings(anchors, classes, several, modalities, tags)


def has_words(span: Span) -> bool:
    return any(map(str.isalnum, span.text))


def mention_run(tags: Floats, anchor: int, words: Ints) -> tuple[int, int]:
    """The run of tokens inside the mention that holds the anchor."""
    outside = np.flatnonzero((tags[:, INSIDE] < 0.5) & (words != anchor))
    after = np.searchsorted(outside, anchor)
    return int(outside[after - 1]) + 1, int(outside[after]) - 1


def value_runs(
    tags: Floats, slots: list[str], thresholds: Thresholds, actors: Container[str]
) -> Iterator[tuple[str, int, int, bool]]:
    """Runs of tokens whose peak passes the threshold; for an actor's best run, a lower one."""
    inside = thresholds.value * _EDGE_SHARE < tags[:, 1:, INSIDE].T
    continues = inside[:, 1:] & inside[:, :-1] & (tags[1:, 1:, BEGINS].T < 0.5)
    filled, firsts = np.nonzero(inside[:, 1:] & ~continues)
    _, lasts = np.nonzero(inside[:, :-1] & ~continues)
    runs = zip((filled + 1).tolist(), (firsts + 1).tolist(), lasts.tolist(), strict=True)
    for slot, first, last in runs:
        scores = tags[:, slot, INSIDE]
        peak = scores[first : last + 1].max()
        needed = max(thresholds.value, thresholds.further)
        if peak == scores.max():
            needed = thresholds.value * (_ACTOR_SHARE if slots[slot] in actors else 1)
        if peak >= needed:
            yield slots[slot], first, last, bool(tags[first, slot, ALLEGED] > 0.5)

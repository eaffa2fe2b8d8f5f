"""A network's scores to mentions. Training and the int8 model share this code."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np

from kgpop.events import MODALITIES, Mention, Span, Value
from kgpop.extractors.tagger.labels import (
    ALLEGED,
    BEGINS,
    INSIDE,
    Labels,
    Thresholds,
    country_tokens,
)
from kgpop.extractors.tagger.windows import Floats, Ints, Window
from kgpop.gazetteer import find_names
from kgpop.ontology import Ontology, Range

# An event's score may be spread over its words, so weaker anchors count toward their neighbour.
_CANDIDATE_SHARE = 0.25
# Of the value threshold: where a span ends, and what an act's likeliest agent or patient needs.
_EDGE_SHARE, _ACTOR_SHARE = 0.4, 0.6
_CONTEXT = 400


class Network(Protocol):
    def encode(self, ids: Ints, shapes: Ints) -> Sequence[Floats]:
        """Token states, and each token's logit as an anchor of each ontology."""

    def read_events(self, states: Floats, anchors: Ints, heads: Ints) -> Sequence[Floats]:
        """For one anchor a row: logits of classes, several classes, modalities and slot tags."""

    def read_actors(self, states: Floats, firsts: Ints, lasts: Ints) -> Sequence[Floats]:
        """For one span a row: logits of roles, of countries, and of tokens that tell one."""


@dataclass(slots=True)
class _Event:
    row: int
    head: int
    classes: list[str]
    tokens: tuple[int, int]
    modality: str
    confidence: float
    values: list[tuple[str, int, int, bool]] = field(default_factory=list)


class _Readings(NamedTuple):
    """What the event head says from each candidate anchor."""

    anchors: Ints
    classes: Floats
    several: Floats
    modalities: Floats
    tags: Floats


class _Found(NamedTuple):
    reading: int
    """That of its best anchor."""
    tokens: tuple[int, int]
    confidence: float
    chances: Floats
    tags: Floats


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32, copy=False)
    return probabilities


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    probabilities: Floats = weights / weights.sum(-1, keepdims=True)
    return probabilities


class Decoder:
    """Finds the mentions of `ontologies`, which are keyed by the head that answers them."""

    def __init__(
        self, network: Network, labels: Labels, ontologies: Sequence[tuple[int, Ontology]]
    ):
        self._network = network
        self._labels = labels
        self._ontologies = dict(ontologies)
        self._countries = {code: number for number, code in enumerate(labels.countries)}
        self._actor_slots = {
            head: {p.id for p in ontology.properties.values() if p.range is Range.ACTOR}
            for head, ontology in ontologies
        }
        self._same_category = {
            head: _same_category(labels.heads[head].classes, ontology)
            for head, ontology in ontologies
        }

    def decode(self, windows: Sequence[Window]) -> list[list[Mention]]:
        """The mentions in each of `windows`, which all have one length."""
        states, anchor_logits = self._network.encode(
            np.stack([window.ids for window in windows]),
            np.stack([window.shapes for window in windows]),
        )
        return self._finish(
            windows, states, list(self._events(windows, states, sigmoid(anchor_logits)))
        )

    def answer(self, window: Window, given: Sequence[Mention]) -> list[Mention]:
        """The values of those `given` events whose anchors are this window's own."""
        events = []
        for mention, (head, ontology) in product(given, self._ontologies.items()):
            start = window.sentence.start
            tokens = window.tokens(mention.span.start - start, mention.span.end - start)
            if tokens and (known := ontology.classes.get(mention.event_class)):
                anchor = window.anchor(tokens, known.dyadic)
                event = _Event(0, head, [known.id], (tokens[0], tokens[-1]), mention.modality, 1.0)
                events += [(anchor, event)] if anchor in window.own else []
        if not events:
            return []
        states = self._network.encode(window.ids[None], window.shapes[None])[0]
        rows, anchors, heads = np.array([(0, anchor, e.head) for anchor, e in events]).T.copy()
        readings = self._read(window.heads[None], states, rows, anchors, heads)
        for (_, event), tags in zip(events, readings.tags, strict=True):
            self._add_values(event, tags)
        return self._finish([window], states, [event for _, event in events])[0]

    def _finish(
        self, windows: Sequence[Window], states: Floats, events: list[_Event]
    ) -> list[list[Mention]]:
        actors = self._actors(windows, states, events)
        mentions: list[list[Mention]] = [[] for _ in windows]
        for event in events:
            mentions[event.row].extend(self._mentions(event, windows[event.row], actors))
        return mentions

    def _read(
        self, words: Ints, states: Floats, rows: Ints, anchors: Ints, heads: Ints
    ) -> _Readings:
        classes, several, modalities, tags = self._network.read_events(states[rows], anchors, heads)
        # Every token of a word takes the tags of its first.
        tags = sigmoid(np.take_along_axis(tags, words[rows][:, :, None, None], axis=1))
        tags[:, [0, -1]] = 0
        tags[..., BEGINS] *= (words[rows] == np.arange(words.shape[1]))[:, :, None]
        return _Readings(anchors, classes, several, modalities, tags)

    def _events(
        self, windows: Sequence[Window], states: Floats, scores: Floats
    ) -> Iterator[_Event]:
        words = np.stack([window.heads for window in windows])
        floors = np.full(len(self._labels.heads), np.inf)
        for head in self._ontologies:
            floors[head] = self._labels.heads[head].lowest_threshold * _CANDIDATE_SHARE
        starts_word = words == np.arange(words.shape[1])
        starts_word[:, [0, -1]] = False
        rows, anchors, heads = np.nonzero((scores > floors) & starts_word[:, :, None])
        if not len(rows):
            return
        readings = self._read(words, states, rows, anchors, heads)
        candidates = defaultdict(list)
        confidences = scores[rows, anchors, heads]
        for index in np.argsort(-confidences, kind="stable").tolist():
            candidates[int(rows[index]), int(heads[index])].append(index)
        for (row, head), waiting in candidates.items():
            labels = self._labels.heads[head]
            pooled = (
                labels.thresholds.pooled and confidences[waiting].sum() < labels.thresholds.pooled
            )
            read = self._pooled if pooled else self._apart
            for found in read(head, waiting, confidences, readings, words[row]):
                best, confidence = found.reading, min(1.0, found.confidence)
                if confidence < labels.lowest_threshold or anchors[best] not in windows[row].own:
                    continue
                classes = [
                    name
                    for name in self._classes(head, found.chances, readings.several[best] > 0)
                    if confidence >= labels.class_thresholds.get(name, labels.thresholds.event)
                ]
                modality = max(
                    labels.modalities, key=lambda m: readings.modalities[best, MODALITIES.index(m)]
                )
                event = _Event(row, head, classes, found.tokens, modality, confidence)
                self._add_values(event, found.tags)
                yield event

    def _apart(
        self, head: int, waiting: list[int], confidences: Floats, readings: _Readings, words: Ints
    ) -> Iterator[_Found]:
        """An event for each anchor that is in no stronger one's mention."""
        while waiting:
            best = waiting[0]
            first, last = self._mention_tokens(head, best, readings, words)
            group = [index for index in waiting if first <= readings.anchors[index] <= last]
            waiting = [index for index in waiting if index not in group]
            chances = softmax(readings.classes[best, self._labels.class_range(head)])
            yield _Found(
                best, (first, last), float(confidences[group].sum()), chances, readings.tags[best]
            )

    def _pooled(
        self, head: int, waiting: list[int], confidences: Floats, readings: _Readings, words: Ints
    ) -> Iterator[_Found]:
        """One event, on whose class and values the anchors vote."""
        total = float(confidences[waiting].sum())
        chances = softmax(readings.classes[waiting, self._labels.class_range(head)])
        joint = chances * confidences[waiting, None] / total
        votes = joint[:, joint.sum(0).argmax()]
        best = waiting[votes.argmax()]
        tags = np.tensordot(votes / votes.sum(), readings.tags[waiting], 1)
        if readings.several[best] <= 0:  # a value is right only if its event's class is
            tags[..., INSIDE] *= votes.sum()
        yield _Found(
            best, self._mention_tokens(head, best, readings, words), total, joint.sum(0), tags
        )

    def _mention_tokens(
        self, head: int, index: int, readings: _Readings, words: Ints
    ) -> tuple[int, int]:
        tags = readings.tags[index, :, self._labels.slot_range(head).start]
        return _around(tags, int(readings.anchors[index]), words)

    def _add_values(self, event: _Event, tags: Floats) -> None:
        labels, slots = self._labels.heads[event.head], self._labels.slot_range(event.head)
        event.values += _values(
            tags[:, slots], labels.slots, labels.thresholds, self._actor_slots[event.head]
        )

    def _classes(self, head: int, chances: Floats, several: bool) -> list[str]:
        names = self._labels.heads[head].classes
        if several:
            chosen = np.flatnonzero(chances >= chances.max() / 3).tolist()
        else:  # the likeliest category, then the likeliest class in it
            same = self._same_category[head]
            chosen = [int((chances * same[(same @ chances).argmax()]).argmax())]
        return [names[index] for index in chosen if names[index] in self._ontologies[head].classes]

    def _actors(
        self, windows: Sequence[Window], states: Floats, events: list[_Event]
    ) -> dict[tuple[int, int, int], tuple[str | None, str | None]]:
        """The country and role of each actor's span."""
        spans = {
            (event.row, first, last): self._labels.heads[event.head].thresholds.country
            for event in events
            for slot, first, last, _ in event.values
            if slot in self._actor_slots[event.head]
        }
        if not spans or not self._labels.roles:
            return {}
        rows, firsts, lasts = np.array(list(spans)).T.copy()
        roles, direct, pointed = self._network.read_actors(states[rows], firsts, lasts)
        told_by_row = {row: self._told(windows[row]) for row in set(rows.tolist())}
        told = np.stack([told_by_row[row] for row in rows.tolist()])
        # A country is either recalled outright or copied from a word that tells it.
        chances = softmax(np.hstack([direct, np.where(told > 0, pointed, -np.inf)]))
        countries = chances[:, : direct.shape[1]].copy()
        np.add.at(countries, (np.arange(len(rows))[:, None], told), chances[:, direct.shape[1] :])
        best = 1 + countries[:, 1:].argmax(1)
        return {
            span: (
                self._labels.countries[best[n]] if countries[n, best[n]] >= threshold else None,
                self._labels.roles[roles[n].argmax()] or None,
            )
            for n, (span, threshold) in enumerate(spans.items())
        }

    def _told(self, window: Window) -> Ints:
        start = max(0, int(window.starts[1]) - _CONTEXT)
        names = find_names(window.sentence.text[start : int(window.word_ends[-2]) + _CONTEXT])
        if start:
            names = [
                replace(name, start=name.start + start, end=name.end + start) for name in names
            ]
        return country_tokens(window, names, self._countries)

    def _mentions(
        self,
        event: _Event,
        window: Window,
        actors: dict[tuple[int, int, int], tuple[str | None, str | None]],
    ) -> Iterator[Mention]:
        values = []
        for slot, first, last, alleged in event.values:
            span = window.span(first, last)
            found = (
                actors.get((event.row, first, last))
                if slot in self._actor_slots[event.head]
                else None
            )
            country, role = found or (None, None)
            if _has_words(span):
                modality = "alleged" if alleged else None
                values.append(Value(slot, span, modality, country=country, role=role))
        span = window.span(*event.tokens)
        for class_id in event.classes if _has_words(span) else ():
            allowed = self._ontologies[event.head].classes[class_id].properties
            yield Mention(
                class_id,
                span,
                tuple(value for value in values if value.property in allowed),
                event.modality,
                round(event.confidence, 3),
            )


def _has_words(span: Span) -> bool:
    return any(map(str.isalnum, span.text))


def _same_category(classes: list[str], ontology: Ontology) -> Floats:
    known = ontology.classes
    groups = np.array([(name in known and known[name].category) or name for name in classes])
    same: Floats = (groups[:, None] == groups).astype(np.float32)
    return same


def _around(tags: Floats, anchor: int, words: Ints) -> tuple[int, int]:
    """The run of tokens inside the mention that holds the anchor."""
    outside = np.flatnonzero((tags[:, INSIDE] < 0.5) & (words != anchor))
    after = np.searchsorted(outside, anchor)
    return int(outside[after - 1]) + 1, int(outside[after]) - 1


def _values(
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

"""A network's scores to mentions. Training and the int8 model share this code."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from kgpop.events import MODALITIES, Mention, Value
from kgpop.extractors.tagger.actors import Actor, ActorReader, Tokens
from kgpop.extractors.tagger.labels import (
    INSIDE,
    Labels,
)
from kgpop.extractors.tagger.readings import (
    Network,
    Readings,
    has_words,
    mention_run,
    read_anchors,
    sigmoid,
    softmax,
    value_runs,
)
from kgpop.extractors.tagger.windows import Floats, Ints, Window
from kgpop.ontology import Ontology, Range

# An event's score may be spread over its words, so weaker anchors count toward their neighbour.
_CANDIDATE_SHARE = 0.25


@dataclass(slots=True)
class _Event:
    row: int
    head: int
    classes: list[str]
    tokens: tuple[int, int]
    modality: str
    confidence: float
    values: list[tuple[str, int, int, bool]] = field(default_factory=list)


class _Found(NamedTuple):
    reading: int
    """That of its best anchor."""
    tokens: tuple[int, int]
    confidence: float
    chances: Floats
    tags: Floats


class Decoder:
    """Finds the mentions of `ontologies`, which are keyed by the head that answers them."""

    def __init__(
        self, network: Network, labels: Labels, ontologies: Sequence[tuple[int, Ontology]]
    ):
        self._network = network
        self._labels = labels
        self._ontologies = dict(ontologies)
        self._actors = ActorReader(network, labels)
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
        readings = read_anchors(self._network, window.heads[None], states, rows, anchors, heads)
        for (_, event), tags in zip(events, readings.tags, strict=True):
            self._add_values(event, tags)
        return self._finish([window], states, [event for _, event in events])[0]

    def _finish(
        self, windows: Sequence[Window], states: Floats, events: list[_Event]
    ) -> list[list[Mention]]:
        actors = self._actors.read(windows, states, self._actor_spans(events))
        mentions: list[list[Mention]] = [[] for _ in windows]
        for event in events:
            mentions[event.row].extend(self._mentions(event, windows[event.row], actors))
        return mentions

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
        readings = read_anchors(self._network, words, states, rows, anchors, heads)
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
        self, head: int, waiting: list[int], confidences: Floats, readings: Readings, words: Ints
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
        self, head: int, waiting: list[int], confidences: Floats, readings: Readings, words: Ints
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
        self, head: int, index: int, readings: Readings, words: Ints
    ) -> tuple[int, int]:
        tags = readings.tags[index, :, self._labels.slot_range(head).start]
        return mention_run(tags, int(readings.anchors[index]), words)

    def _add_values(self, event: _Event, tags: Floats) -> None:
        labels, slots = self._labels.heads[event.head], self._labels.slot_range(event.head)
        event.values += value_runs(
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

    def _actor_spans(self, events: list[_Event]) -> dict[Tokens, float]:
        return {
            (event.row, first, last): self._labels.heads[event.head].thresholds.country
            for event in events
            for slot, first, last, _ in event.values
            if slot in self._actor_slots[event.head]
        }

    def _mentions(
        self,
        event: _Event,
        window: Window,
        actors: dict[Tokens, Actor],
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
            if has_words(span):
                modality = "alleged" if alleged else None
                values.append(Value(slot, span, modality, country=country, role=role))
        span = window.span(*event.tokens)
        for class_id in event.classes if has_words(span) else ():
            allowed = self._ontologies[event.head].classes[class_id].properties
            yield Mention(
                class_id,
                span,
                tuple(value for value in values if value.property in allowed),
                event.modality,
                round(event.confidence, 3),
            )


def _same_category(classes: list[str], ontology: Ontology) -> Floats:
    known = ontology.classes
    groups = np.array([(name in known and known[name].category) or name for name in classes])
    same: Floats = (groups[:, None] == groups).astype(np.float32)
    return same

"""Labelled documents to the targets of the network, in batches."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from kgpop.events import MODALITIES, Labelled, Mention
from kgpop.extractors.tagger.labels import (
    ALLEGED,
    BEGINS,
    INSIDE,
    MENTION,
    Head,
    Labels,
    Thresholds,
    country_tokens,
)
from kgpop.extractors.tagger.windows import UNKNOWN_SHAPE, Ints, Window, make_windows
from kgpop.gazetteer import INTERNATIONAL, countries_by_code, find_names
from kgpop.learn.data import mentions_of, passages
from kgpop.ontology import Ontology, Range

_POOLED, _NEARLY_ALL = Thresholds(event=0.2, value=0.4, pooled=1.5), 0.98
_OFF_ANCHOR = 0.2
_CASELESS = 0.08
# Hiding many actors' names would teach the network to guess their countries.
_HIDDEN, _HIDDEN_WITH_COUNTRIES = 0.15, 0.04


@dataclass(frozen=True, slots=True)
class Event:
    head: int
    anchor: int
    words: list[int]
    classes: list[int]
    modality: int
    allowed: list[int]
    spans: list[tuple[int, range, bool]]


@dataclass(frozen=True, slots=True)
class Example:
    window: Window
    heads: list[int]
    """The ontologies that the text was labelled for; it says nothing of the others."""
    events: list[Event]
    actors: list[tuple[int, int, int, int]]
    told: Ints


def _marks_one_event(data: Sequence[Labelled], ontology: Ontology) -> bool:
    """As distant labels do, however many events a sentence has."""
    counts = [len({m.span for m in mentions_of(text, ontology)}) for text in data]
    return counts.count(1) >= _NEARLY_ALL * (len(counts) - counts.count(0))


def choose_labels(data: Sequence[Labelled], ontologies: Sequence[Ontology]) -> Labels:
    """A network has outputs only for what its data shows."""
    heads, actors = [], []
    for ontology in ontologies:
        mentions = [m for text in data for m in mentions_of(text, ontology)]
        values = [
            value
            for mention in mentions
            for value in mention.values
            if value.property in ontology.classes[mention.event_class].properties
        ]
        actors += [v for v in values if ontology.properties[v.property].range is Range.ACTOR]
        heads.append(
            Head(
                ontology.name,
                sorted({mention.event_class for mention in mentions}),
                [MENTION, *sorted({value.property for value in values})],
                sorted({mention.modality for mention in mentions}),
                _POOLED if _marks_one_event(data, ontology) else Thresholds(),
            )
        )
    if not any(actor.country or actor.role for actor in actors):
        return Labels(heads, [], [])
    countries = {*countries_by_code(), INTERNATIONAL, *(a.country for a in actors if a.country)}
    return Labels(
        heads, ["", *sorted({a.role for a in actors if a.role})], ["", *sorted(countries)]
    )


class Examples:
    def __init__(
        self, tokenizer: Tokenizer, labels: Labels, ontologies: Sequence[Ontology]
    ) -> None:
        self._tokenizer = tokenizer
        self._labels = labels
        self._ontologies = ontologies
        self._countries = {code: number for number, code in enumerate(labels.countries)}

    def of(self, text: Labelled) -> Iterator[Example]:
        heads = [n for n, o in enumerate(self._ontologies) if o.name in text.ontologies]
        for passage in passages(text):
            names = find_names(passage.text)
            for window in make_windows(self._tokenizer, passage):
                example = Example(
                    window, heads, [], [], country_tokens(window, names, self._countries)
                )
                for head in heads:
                    for mention in mentions_of(text, self._ontologies[head]):
                        self._add(example, head, mention)
                yield example

    def _add(self, example: Example, head: int, mention: Mention) -> None:
        window, ontology, labels = example.window, self._ontologies[head], self._labels.heads[head]
        offset, first_slot = window.sentence.start, self._labels.slot_range(head).start
        tokens = window.tokens(mention.span.start - offset, mention.span.end - offset)
        if not tokens:
            return
        event_class = ontology.classes[mention.event_class]
        words = sorted(set(window.heads[tokens.start : tokens.stop].tolist()))
        anchor = window.anchor(tokens, event_class.dyadic)
        event = next((e for e in example.events if (e.head, e.anchor) == (head, anchor)), None)
        if event is None:
            modality = MODALITIES.index(mention.modality)
            event = Event(
                head, anchor, words, [], modality, [first_slot], [(first_slot, tokens, False)]
            )
            example.events.append(event)
        event.classes.append(
            self._labels.class_range(head).start + labels.classes.index(event_class.id)
        )
        slots = {
            slot: first_slot + n
            for n, slot in enumerate(labels.slots)
            if slot in event_class.properties
        }
        event.allowed.extend(slots.values())
        for value in mention.values:
            tokens = window.tokens(value.span.start - offset, value.span.end - offset)
            if not tokens or value.property not in slots:
                continue
            event.spans.append((slots[value.property], tokens, value.modality == "alleged"))
            if self._labels.roles and ontology.properties[value.property].range is Range.ACTOR:
                role = self._labels.roles.index(value.role or "")
                actor = (tokens[0], tokens[-1], role, self._countries[value.country or ""])
                if actor not in example.actors:
                    example.actors.append(actor)


def collate(
    examples: list[Example], labels: Labels, hidden_id: int, rng: random.Random
) -> dict[str, Tensor]:
    """One batch's tensors, with the noise that keeps the network from leaning on any one cue."""

    def padded(rows: list[Ints], filler: int = 0) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, filler)

    windows = [example.window for example in examples]
    ids, shapes = padded([w.ids for w in windows]), padded([w.shapes for w in windows])
    heads = padded([w.heads for w in windows], -1)
    mask = heads >= 0
    words = (heads == torch.arange(ids.shape[1])) & (heads > 0)
    words[torch.arange(len(ids)), mask.sum(1) - 1] = False
    shapes[torch.rand(len(ids)) < _CASELESS] = UNKNOWN_SHAPE

    last = len(labels.heads) - 1
    events = [(row, event) for row, example in enumerate(examples) for event in example.events]
    anchors = np.zeros((*ids.shape, last + 1), np.float32)
    looked_for = np.zeros((len(ids), last + 1), np.float32)
    classes = np.zeros((len(events), labels.class_range(last).stop), np.float32)
    tags = np.zeros((len(events), ids.shape[1], labels.slot_range(last).stop, 3), np.float32)
    allowed = np.zeros((len(events), tags.shape[2]), np.float32)
    share = _HIDDEN_WITH_COUNTRIES if labels.countries else _HIDDEN
    hidden = (torch.rand(ids.shape) < share) & words
    for row, example in enumerate(examples):
        looked_for[row, example.heads] = 1
    for number, (row, event) in enumerate(events):
        anchors[row, event.anchor, event.head] = 1
        hidden[row, event.words] = False
        classes[number, event.classes] = 1 / len(set(event.classes))
        allowed[number, event.allowed] = 1
        for slot, tokens, alleged in event.spans:
            tags[number, tokens.start : tokens.stop, slot, INSIDE] = 1
            tags[number, tokens.start, slot, BEGINS] = 1
            tags[number, tokens.start : tokens.stop, slot, ALLEGED] = alleged
    # The event head must also serve anchors that are another word of the mention.
    readings = [
        (row, rng.choice(e.words) if rng.random() < _OFF_ANCHOR else e.anchor, e.head, e.modality)
        for row, e in events
    ]
    actors = [(row, *actor) for row, example in enumerate(examples) for actor in example.actors]
    arrays = {
        "anchors": anchors,
        "looked_for": looked_for,
        "classes": classes,
        "tags": tags,
        "allowed": allowed,
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()} | {
        "ids": ids.masked_fill(hidden, hidden_id),
        "shapes": shapes,
        "mask": mask,
        "words": words,
        "told": padded([example.told for example in examples]),
        "events": torch.tensor(readings, dtype=torch.long).reshape(-1, 4),
        "actors": torch.tensor(actors, dtype=torch.long).reshape(-1, 5),
    }

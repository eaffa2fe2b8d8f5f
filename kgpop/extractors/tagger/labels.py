"""What each output of a tagger's network stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kgpop.extractors.tagger.windows import Ints, Window
from kgpop.gazetteer import Name

# Each slot has three tags for each token.
INSIDE, BEGINS, ALLEGED = range(3)
MENTION = ""


@dataclass(frozen=True, slots=True)
class Thresholds:
    event: float = 0.4
    value: float = 0.5
    country: float = 0.5
    further: float = 0.0
    """What a property's second and later values need."""
    pooled: float = 0.0
    """A sentence whose anchors' scores sum to less is read as one event, wherever it is."""


@dataclass(frozen=True, slots=True)
class Head:
    """The outputs of one ontology. Slot 0 is the mention's own span."""

    ontology: str
    classes: list[str]
    slots: list[str]
    modalities: list[str]
    thresholds: Thresholds = field(default_factory=Thresholds)
    class_thresholds: dict[str, float] = field(default_factory=dict)
    """In place of the event threshold."""

    @property
    def lowest_threshold(self) -> float:
        return min([self.thresholds.event, *self.class_thresholds.values()])


@dataclass(frozen=True, slots=True)
class Labels:
    """Index 0 of `roles` and of `countries` means none. No roles: no actors were labelled."""

    heads: list[Head]
    roles: list[str]
    countries: list[str]

    def class_range(self, head: int) -> slice:
        return _range([len(head.classes) for head in self.heads], head)

    def slot_range(self, head: int) -> slice:
        return _range([len(head.slots) for head in self.heads], head)


def _range(sizes: list[int], index: int) -> slice:
    return slice(sum(sizes[:index]), sum(sizes[: index + 1]))


def country_tokens(window: Window, names: Sequence[Name], numbers: dict[str, int]) -> Ints:
    """For each token that starts a known name, its country's number; else 0."""
    told = np.zeros(len(window), np.int64)
    for name in names:
        if tokens := window.tokens(name.start, name.end):
            told[tokens[0]] = numbers.get(name.entry.country, 0)
    return told

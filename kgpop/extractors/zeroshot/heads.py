"""The tagger's heads, run on triggers and spans from outside. They suit any class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgpop.errors import KgpopError
from kgpop.events import AGENT, MODALITIES, PATIENT, Span, Value
from kgpop.extractors.tagger.actors import ActorReader
from kgpop.extractors.tagger.labels import INSIDE
from kgpop.extractors.tagger.model import Model
from kgpop.extractors.tagger.readings import has_words, read_anchors, sigmoid, value_runs
from kgpop.extractors.tagger.windows import Floats, Window, make_windows
from kgpop.ontology import Property, Range

# The head never saw this class, so it is less sure of its actors than it need be.
_FAINTEST_ACTOR, _CLEAR = 0.1, 0.5
_SLOT_BY_RANGE = {Range.PLACE: "place", Range.DATE: "time"}


@dataclass(frozen=True, slots=True)
class Encoded:
    window: Window
    states: Floats
    """A batch of one."""
    anchor_chances: Floats
    """Of each token, as the anchor of a dyadic event that the tagger knows."""

    def tokens(self, span: Span) -> range:
        return self.window.tokens(span.start, span.end)

    def direction(self, token: int) -> Floats:
        state: Floats = self.states[0, token] / np.linalg.norm(self.states[0, token])
        return state


@dataclass(frozen=True, slots=True)
class View:
    """The sentence as seen from one anchor."""

    modality: str
    both_actors: float
    """How clearly it has an agent and a patient."""
    values: list[Value]
    """Named by the tagger's slots."""


class Heads:
    def __init__(self, model: Model) -> None:
        self._model, heads = model, model.labels.heads
        dyadic = [n for n, head in enumerate(heads) if {AGENT, PATIENT} <= set(head.slots)]
        if not dyadic:
            raise KgpopError(f"the {model.folder.name} model finds no agents and patients")
        self.dyadic = dyadic[0]
        self._actors = ActorReader(model.network, model.labels)

    def slot_for(self, wanted: Property) -> tuple[int, str] | None:
        """The head and slot that answer a property."""
        heads = self._model.labels.heads
        for head in (self.dyadic, *range(len(heads))):
            if wanted.id in heads[head].slots:
                return head, wanted.id
        slot = _SLOT_BY_RANGE.get(wanted.range) if wanted.marks in (None, "time") else None
        return (self.dyadic, slot) if slot and slot in heads[self.dyadic].slots else None

    def encode(self, sentence: str) -> Iterator[Encoded]:
        for window in make_windows(self._model.tokenizer, Span(sentence, 0, len(sentence))):
            states, logits = self._model.network.encode(window.ids[None], window.shapes[None])
            yield Encoded(window, states, sigmoid(logits[0, :, self.dyadic]))

    def view(self, encoded: Encoded, anchor: int, head: int) -> View:
        labels, window = self._model.labels.heads[head], encoded.window
        row, anchors, heads = np.array([[0], [anchor], [head]])
        read = read_anchors(
            self._model.network, window.heads[None], encoded.states, row, anchors, heads
        )
        tags, peaks = read.tags[0][:, self._model.labels.slot_range(head)], [0.0, 0.0]
        for n, side in enumerate((AGENT, PATIENT) if head == self.dyadic else ()):
            scores = tags[:, labels.slots.index(side), INSIDE]
            peaks[n] = float(scores.max())
            if _FAINTEST_ACTOR <= peaks[n] < _CLEAR:
                scores *= _CLEAR / peaks[n]
        values = [
            Value(slot, window.span(first, last), "alleged" if alleged else None)
            for slot, first, last, alleged in value_runs(
                tags, labels.slots, labels.thresholds, (AGENT, PATIENT)
            )
        ]
        modality = max(labels.modalities, key=lambda m: read.modalities[0, MODALITIES.index(m)])
        return View(modality, min(peaks), [value for value in values if has_words(value.span)])

    def identify(self, encoded: Encoded, actors: Sequence[Value]) -> list[Value]:
        """With country and role, where they lie in this window."""
        threshold = self._model.labels.heads[self.dyadic].thresholds.country
        spans = [(0, t[0], t[-1]) if (t := encoded.tokens(a.span)) else None for a in actors]
        wanted = dict.fromkeys(filter(None, spans), threshold)
        found = self._actors.read([encoded.window], encoded.states, wanted)
        return [
            replace(actor, country=found[span][0], role=found[span][1])
            if span and span in found
            else actor
            for actor, span in zip(actors, spans, strict=True)
        ]

"""The measures: what counts as an item, and when two items match."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from kgpop.events import AGENT, PATIENT, Mention, Span, Value
from kgpop.ontology import Ontology

_PAIRS_CONSIDERED = 8
_STRING_SLACK = 60


class Item(NamedTuple):
    label: str
    key: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()


class GoldPair(NamedTuple):
    """A pair from gold that is not exhaustive, with the acceptable strings for each side."""

    label: str
    agents: tuple[str, ...]
    patients: tuple[str, ...]


@dataclass(slots=True)
class Score:
    right: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return self.right / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.predicted + self.gold) if self.right else 0.0


@dataclass(slots=True)
class Measure:
    classes: defaultdict[str, Score] = field(default_factory=lambda: defaultdict(Score))
    recall_only: bool = False
    names: dict[str, str] = field(default_factory=dict)
    """Readable names for the classes that are codes."""

    @property
    def overall(self) -> Score:
        scores = self.classes.values()
        return Score(
            *(sum(getattr(s, name) for s in scores) for name in ("right", "predicted", "gold"))
        )

    def count(self, gold: list[Item], predicted: list[Item]) -> None:
        """Add one text's items; each gold item is matched once."""
        unmatched = list(gold)
        for label, count in Counter(item.label for item in gold).items():
            self.classes[label].gold += count
        for item in predicted:
            self.classes[item.label].predicted += 1
            if match := next((other for other in unmatched if _same(item, other)), None):
                unmatched.remove(match)
                self.classes[item.label].right += 1


def spans_match(first: Span, second: Span) -> bool:
    return 5 * first.overlap(second) >= max(len(first.text), len(second.text))


def strings_match(predicted: str, gold: str) -> bool:
    contained = predicted in gold or gold in predicted
    return contained and len(predicted) <= len(gold) + _STRING_SLACK


def _same(first: Item, second: Item) -> bool:
    return first[:2] == second[:2] and all(map(spans_match, first.spans, second.spans))


def _pairs(mention: Mention) -> Iterator[tuple[Value, Value]]:
    return product(mention.values_of(AGENT), mention.values_of(PATIENT))


def _events(mention: Mention, label: str) -> Iterator[Item]:
    yield Item(label, spans=(mention.span,))


def _codes(mention: Mention, label: str) -> Iterator[Item]:
    prefix, colon, code = mention.event_class.rpartition(":")
    yield Item(prefix + colon + code.ljust(3, "0")[:3], spans=(mention.span,))


def _values(mention: Mention, label: str) -> Iterator[Item]:
    return (Item(label, (value.property,), (value.span,)) for value in mention.values)


def _dyads(mention: Mention, label: str) -> Iterator[Item]:
    return (Item(label, spans=(agent.span, patient.span)) for agent, patient in _pairs(mention))


def _country_dyads(mention: Mention, label: str) -> Iterator[Item]:
    for agent, patient in _pairs(mention):
        if mention.modality == "actual" and agent.country and patient.country:
            yield Item(label, (agent.country, patient.country))


def _itemisers(ontology: Ontology) -> dict[str, Callable[[Mention, str], Iterator[Item]]]:
    classes = ontology.classes.values()
    coded = {"codes": _codes} if ontology.name == "cameo" else {}
    dyadic = any(event_class.dyadic for event_class in classes)
    dyads = {"dyads": _dyads, "country-dyads": _country_dyads} if dyadic else {}
    return {"events": _events, **coded, "values": _values, **dyads}


def category(ontology: Ontology, class_id: str) -> str:
    return ontology.classes[class_id].category or class_id


def score_mentions(
    ontology: Ontology, texts: Iterable[tuple[Sequence[Mention], Sequence[Mention]]]
) -> dict[str, Measure]:
    """Every measure that suits `ontology`, over each text's gold and predicted mentions."""
    itemisers = _itemisers(ontology)
    names = {c.id: f"{c.id} {c.label}" for c in ontology.classes.values() if c.label != c.id}
    measures = {name: Measure(names=names) for name in itemisers}
    for sides in texts:
        for name, itemise in itemisers.items():
            gold, predicted = (
                [
                    item
                    for mention in side
                    if mention.event_class in ontology.classes
                    for item in itemise(mention, category(ontology, mention.event_class))
                ]
                for side in sides
            )
            if name == "country-dyads":
                gold, predicted = list(dict.fromkeys(gold)), list(dict.fromkeys(predicted))
            measures[name].count(gold, predicted)
    return {name: measure for name, measure in measures.items() if measure.overall.gold}


def score_pairs(
    ontology: Ontology, texts: Iterable[tuple[Sequence[GoldPair], Sequence[Mention]]]
) -> dict[str, Measure]:
    measure = Measure(recall_only=True)
    for gold, mentions in texts:
        dyads = [
            ({mention.event_class, category(ontology, mention.event_class)}, agent, patient)
            for mention in mentions
            if mention.event_class in ontology.classes
            for agent, patient in _pairs(mention)
        ]
        for pair in gold:
            measure.classes[pair.label].gold += 1
            measure.classes[pair.label].right += any(
                pair.label in labels
                and any(strings_match(agent.span.text, text) for text in pair.agents)
                and any(strings_match(patient.span.text, text) for text in pair.patients)
                for labels, agent, patient in dyads[:_PAIRS_CONSIDERED]
            )
    return {"pairs-found": measure}

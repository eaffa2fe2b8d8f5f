"""The measures: what counts as an item, and when two items match."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean
from typing import NamedTuple

from kgpop.evaluate.cases import Case
from kgpop.events import AGENT, PATIENT, Mention, Span, Value
from kgpop.ontology import EventClass, Ontology, Property

_PAIRS_CONSIDERED = 8
_STRING_SLACK = 60
GIVEN = "see-relations-given-classes"


class Item(NamedTuple):
    label: str
    key: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()
    strings: tuple[Sequence[str], ...] = ()
    """Each a choice: a prediction's first must match any of the gold's."""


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

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.right + other.right, self.predicted + other.predicted, self.gold + other.gold
        )


@dataclass(slots=True)
class Measure:
    classes: defaultdict[str, Score] = field(default_factory=lambda: defaultdict(Score))
    recall_only: bool = False
    names: dict[str, str] = field(default_factory=dict)
    """Readable names for the classes that are codes."""
    texts: list[dict[str, Score]] = field(default_factory=list)
    """Each text's share of `classes`."""

    @property
    def overall(self) -> Score:
        return sum(self.classes.values(), Score())

    @property
    def macro(self) -> tuple[float, float, float]:
        """Mean precision, recall and F1 of the classes that are in the gold or predicted."""
        precision, recall, f1 = zip(
            *((s.precision, s.recall, s.f1) for s in self.classes.values()), strict=True
        )
        return fmean(precision), fmean(recall), fmean(f1)

    @property
    def headline(self) -> float:
        return self.overall.recall if self.recall_only else self.overall.f1

    def count(self, gold: list[Item], predicted: list[Item]) -> None:
        """Add one text's items; each gold item is matched once."""
        unmatched, scores = list(gold), defaultdict[str, Score](Score)
        for item in gold:
            scores[item.label].gold += 1
        for item in predicted:
            match = next((other for other in unmatched if _same(item, other)), None)
            if match:
                unmatched.remove(match)
                scores[item.label].right += 1
            if not self.recall_only:
                scores[item.label].predicted += 1
        self._add(scores)

    def part(self, numbers: Iterable[int]) -> "Measure":
        part = Measure(recall_only=self.recall_only, names=self.names)
        for number in numbers:
            part._add(self.texts[number])
        return part

    def _add(self, scores: dict[str, Score]) -> None:
        self.texts.append(scores)
        for label, score in scores.items():
            self.classes[label] += score


def spans_match(first: Span, second: Span) -> bool:
    return 5 * first.overlap(second) >= max(len(first.text), len(second.text))


def strings_match(predicted: str, gold: str) -> bool:
    contained = predicted in gold or gold in predicted
    return contained and len(predicted) <= len(gold) + _STRING_SLACK


def _same(predicted: Item, gold: Item) -> bool:
    choices = zip(predicted.strings, gold.strings, strict=True)
    return (
        predicted[:2] == gold[:2]
        and all(map(spans_match, predicted.spans, gold.spans))
        and all(any(strings_match(mine[0], one) for one in theirs) for mine, theirs in choices)
    )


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


def labeller(ontology: Ontology, cases: Sequence[Case]) -> Callable[[Mention], str]:
    """A class goes by its category, unless gold without offsets names the classes themselves."""
    named = {mention.event_class for case in cases if case.loose for mention in case.gold}
    by_class = bool(named) and named.isdisjoint(c.category for c in ontology.classes.values())
    labels = {c.id: c.id if by_class else c.category or c.id for c in ontology.classes.values()}
    return lambda mention: labels.get(mention.event_class, mention.event_class)


def _see_classes(mentions: Sequence[Mention], label: Callable[[Mention], str]) -> list[Item]:
    return [Item(name) for name in dict.fromkeys(map(label, mentions))]


def _see_relations(mentions: Sequence[Mention], label: Callable[[Mention], str]) -> list[Item]:
    """One answer for each class and property."""
    answers = defaultdict(list)
    for mention in mentions:
        for value in mention.values:
            answers[value.property, label(mention)].append(value.span.text)
    return [Item(prop, (name,), strings=(words,)) for (prop, name), words in answers.items()]


def _pairs_found(case: Case, label: Callable[[Mention], str]) -> tuple[list[Item], list[Item]]:
    """The gold pairs, and again those of them that are among the first predicted dyads."""
    gold = [
        Item(
            label(m), strings=tuple([v.span.text for v in m.values_of(s)] for s in (AGENT, PATIENT))
        )
        for m in case.gold
        if case.loose and any(_pairs(m))
    ]
    dyads = [
        Item(label(m), strings=([agent.span.text], [patient.span.text]))
        for m in case.predicted
        for agent, patient in _pairs(m)
    ][:_PAIRS_CONSIDERED]
    return gold, [pair for pair in gold if any(_same(dyad, pair) for dyad in dyads)]


def _measures(ontology: Ontology, cases: Sequence[Case]) -> defaultdict[str, Measure]:
    terms: list[EventClass | Property] = [*ontology.classes.values(), *ontology.properties.values()]
    names = {term.id: f"{term.id} {term.label}" for term in terms if term.label != term.id}
    # Pairs with no event-free text among them were picked, and say nothing of what else is there.
    picked = all(case.loose for case in cases)
    return defaultdict(lambda: Measure(recall_only=picked, names=names))


def score_cases(ontology: Ontology, cases: Sequence[Case]) -> dict[str, Measure]:
    """Every measure that suits `ontology` and the gold."""
    measures, label = _measures(ontology, cases), labeller(ontology, cases)
    itemisers = _itemisers(ontology)
    for case in cases:
        for name, itemise in itemisers.items():
            gold, predicted = (
                [item for m in side if not case.loose for item in itemise(m, label(m))]
                for side in (case.gold, case.predicted)
            )
            if name == "country-dyads":
                gold, predicted = list(dict.fromkeys(gold)), list(dict.fromkeys(predicted))
            measures[name].count(gold, predicted)
        for name, items in (("see-classes", _see_classes), ("see-relations", _see_relations)):
            measures[name].count(items(case.gold, label), items(case.predicted, label))
        measures["pairs-found"].recall_only = True
        measures["pairs-found"].count(*_pairs_found(case, label))
    return {name: measure for name, measure in measures.items() if measure.overall.gold}


def score_given(ontology: Ontology, cases: Sequence[Case]) -> dict[str, Measure]:
    """Relations, where the predictions were made for the gold events."""
    measure, label = _measures(ontology, cases)[GIVEN], labeller(ontology, cases)
    for case in cases:
        measure.count(_see_relations(case.gold, label), _see_relations(case.predicted, label))
    return {GIVEN: measure} if measure.overall.gold else {}


def score_where_right(ontology: Ontology, cases: Sequence[Case]) -> dict[str, Measure]:
    """Relations of the classes that were found: as near as a file comes to `score_given`."""
    measure, label = _measures(ontology, cases)[GIVEN], labeller(ontology, cases)
    for case in cases:
        both = {*map(label, case.gold)} & {*map(label, case.predicted)}
        sides = ([m for m in side if label(m) in both] for side in (case.gold, case.predicted))
        measure.count(*(_see_relations(side, label) for side in sides))
    return {"see-relations-right-classes": measure} if measure.overall.gold else {}

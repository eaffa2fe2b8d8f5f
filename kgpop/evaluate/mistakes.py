"""Errors sorted by T-SEE's taxonomy, as far as a program can tell them apart."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kgpop.evaluate.cases import Case
from kgpop.evaluate.measures import labeller, strings_match
from kgpop.events import Document, Mention, Span, Value
from kgpop.ontology import Ontology, load_ontologies, shipped_names

OMISSION, GRANULARITY, WRONG_TYPE = "omission", "wrong granularity", "wrong type"
WRONG_VALUE, WRONG_EVENT, UNLABELLED = "wrong value", "value on the wrong event", "not in the gold"
KINDS = (OMISSION, GRANULARITY, WRONG_TYPE, WRONG_VALUE, WRONG_EVENT, UNLABELLED)
NOTHING = "(none)"
_AROUND = 250

_Pair = tuple[Mention | None, Mention | None]


@dataclass(frozen=True, slots=True)
class Said:
    """One side of an error: a class or a property, and its words."""

    label: str
    span: Span

    def __str__(self) -> str:
        return f"{self.label}: {self.span.text}" if self.span.text else self.label


@dataclass(frozen=True, slots=True)
class Mistake:
    level: str
    """Either "event" or "value"."""
    kind: str
    document: Document
    gold: Said | None
    predicted: Said | None

    def excerpt(self) -> Span:
        spans = [side.span for side in (self.gold, self.predicted) if side]
        start, end = min(s.start for s in spans), max(s.end for s in spans)
        return Span.of(
            self.document.text, max(0, start - _AROUND), min(len(self.document.text), end + _AROUND)
        )

    def marked(self) -> Iterator[tuple[str, str]]:
        """The excerpt in pieces, each with the sides whose words it is."""
        spans = {
            name: side.span
            for name, side in (("gold", self.gold), ("predicted", self.predicted))
            if side
        }
        cuts = {
            edge for span in (self.excerpt(), *spans.values()) for edge in (span.start, span.end)
        }
        for piece in (Span.of(self.document.text, *edges) for edges in pairwise(sorted(cuts))):
            yield piece.text, " ".join(name for name, span in spans.items() if span.overlap(piece))


class Mistakes:
    def __init__(self, ontology: Ontology, cases: Sequence[Case]) -> None:
        self._ontology, self._label = ontology, labeller(ontology, cases)
        self._hierarchies = [ontology, *load_ontologies(shipped_names())]
        self.found: list[Mistake] = []
        self.confusion = Counter[tuple[str, str]]()
        """Events, by their gold and their predicted class."""
        for case in cases:
            for gold, predicted in self._paired(case):
                self.confusion[self._name(gold), self._name(predicted)] += 1
                self.found += self._of(case, gold, predicted)

    def classes(self) -> dict[str, int]:
        """Those of `confusion` with their number of gold events, commonest first."""
        sizes = Counter({name: 0 for pair in self.confusion for name in pair})
        for (gold, _), count in self.confusion.items():
            sizes[gold] += count
        return dict(sorted(sizes.items(), key=lambda item: (item[0] == NOTHING, -item[1], item[0])))

    def _name(self, mention: Mention | None) -> str:
        if mention is None:
            return NOTHING
        known = self._ontology.classes.get(self._label(mention))
        return known.label if known else self._label(mention)

    def _related(self, first: Mention, second: Mention) -> bool:
        one, other = self._label(first), self._label(second)
        return any(
            one in o.lineage(other) or other in o.lineage(one)
            for o in self._hierarchies
            if one in o.classes and other in o.classes
        )

    def _paired(self, case: Case) -> Iterator[_Pair]:
        """The surest pairs first; a text's only two leftovers are taken for one event."""
        gold, predicted = list(case.gold), list(case.predicted)
        tests: list[Callable[[Mention, Mention], object]] = [
            lambda g, p: self._label(g) == self._label(p) and g.span.overlap(p.span),
            lambda g, p: self._label(g) == self._label(p),
            lambda g, p: self._related(g, p) and g.span.overlap(p.span),
            lambda g, p: g.span.overlap(p.span),
            self._related,
            lambda g, p: len(case.gold) == len(case.predicted) == 1,
        ]
        for test in tests:
            for one in list(gold):
                if other := next((p for p in predicted if test(one, p)), None):
                    gold.remove(one)
                    predicted.remove(other)
                    yield one, other
        yield from ((one, None) for one in gold)
        yield from ((None, other) for other in predicted)

    def _of(self, case: Case, gold: Mention | None, predicted: Mention | None) -> Iterator[Mistake]:
        if gold and predicted and self._label(gold) == self._label(predicted):
            for kind, *values in _value_errors(case, gold, predicted):
                said = (Said(self._query(gold, v), v.span) if v else None for v in values)
                yield Mistake("value", kind, case.document, *said)
            return
        kind = OMISSION if gold else UNLABELLED
        if gold and predicted:
            kind = GRANULARITY if self._related(gold, predicted) else WRONG_TYPE
        sides = (Said(self._name(m), m.span) if m else None for m in (gold, predicted))
        yield Mistake("event", kind, case.document, *sides)

    def _query(self, event: Mention, value: Value) -> str:
        known = self._ontology.properties.get(value.property)
        return f"{self._name(event)}, {known.label if known else value.property}"


def _same(predicted: Value, gold: Value) -> bool:
    return predicted.property == gold.property and strings_match(
        predicted.span.text, gold.span.text
    )


def _value_errors(
    case: Case, gold: Mention, predicted: Mention
) -> Iterator[tuple[str, Value | None, Value | None]]:
    missed = [g for g in gold.values if not any(_same(p, g) for p in predicted.values)]
    if case.loose:  # one of a side's strings is enough
        answered = {g.property for g in gold.values if g not in missed}
        missed = [*{g.property: g for g in reversed(missed) if g.property not in answered}.values()]
    others = [value for mention in case.gold if mention is not gold for value in mention.values]
    for value in (p for p in predicted.values if not any(_same(p, g) for g in gold.values)):
        instead = next((g for g in missed if g.property == value.property), None)
        retyped = next((g for g in missed if strings_match(value.span.text, g.span.text)), None)
        if any(_same(value, other) for other in others):
            kind, meant = WRONG_EVENT, instead
        elif retyped:
            kind, meant = WRONG_TYPE, retyped
        else:
            kind, meant = WRONG_VALUE if instead else UNLABELLED, instead
        missed = [g for g in missed if g is not meant]
        yield kind, meant, value
    yield from ((OMISSION, value, None) for value in missed)

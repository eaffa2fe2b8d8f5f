"""An evaluation as tables: scores, comparisons, agreement, errors and hard subsets."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kgpop.evaluate.cases import Case
from kgpop.evaluate.measures import Measure, Score
from kgpop.evaluate.mistakes import KINDS, Mistake, Mistakes
from kgpop.evaluate.statistics import RESAMPLES, agreement, interval, p_value, resampled
from kgpop.evaluate.subsets import hard_subsets
from kgpop.graph.results import Cell, Table
from kgpop.ontology import Ontology
from kgpop.resources import VERSION

_EXAMPLES = 5
_Rows = Iterator[list[Cell]]


def _rounded(*figures: float | None) -> list[Cell]:
    return [None if figure is None else round(figure, 3) for figure in figures]


def _figures(measure: Measure, precision: float, recall: float, f1: float) -> list[Cell]:
    return _rounded(None, recall, None) if measure.recall_only else _rounded(precision, recall, f1)


def _counted(measure: Measure, score: Score) -> list[Cell]:
    figures = _figures(measure, score.precision, score.recall, score.f1)
    return [*figures, score.gold, None if measure.recall_only else score.predicted]


def _table(columns: str, rows: _Rows) -> Table:
    return Table(columns.split(), list(rows))


@dataclass
class Analysis:
    systems: Sequence[str]
    ontologies: Sequence[Ontology]
    cases: Mapping[str, Sequence[Sequence[Case]]]
    measures: Mapping[str, Sequence[Mapping[str, Measure]]]

    def tables(self, errors: bool = True) -> dict[str, Table]:
        """Those that have rows. `errors` adds the errors, the confusions and the subsets."""
        tables = {
            "classes": _table(
                "ontology measure class precision recall f1 gold predicted", self._classes()
            ),
            "scores": _table(
                "ontology measure class precision recall f1 gold predicted low high", self._scores()
            ),
            "comparison": _table(
                "ontology measure against score theirs difference low high p", self._comparison()
            ),
        }
        if errors or len(self.systems) > 1:
            tables["agreement"] = _table(
                "ontology among raters classes relations", self._agreement()
            )
        if errors:
            tables |= {
                "errors": _table("ontology level kind count share", self._errors()),
                "examples": _table("ontology level kind id gold predicted text", self._examples()),
                "confusion": _table("ontology gold predicted count", self._confusion()),
                "subsets": _table(
                    "ontology subset measure texts precision recall f1 macro", self._subsets()
                ),
            }
        return {name: table for name, table in tables.items() if table.rows}

    def html(self) -> str:
        """One page that loads nothing and runs nothing."""
        import jinja2

        pages = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return pages.get_template("report.html").render(
            analysis=self, tables=self.tables(), version=VERSION, resamples=RESAMPLES
        )

    @cached_property
    def mistakes(self) -> dict[str, Mistakes]:
        return {o.name: Mistakes(o, self.cases[o.name][0]) for o in self.ontologies}

    def kinds(self, ontology: str) -> Iterator[tuple[int, list[Mistake]]]:
        """How many errors are of each kind, and a sample of them."""
        groups = defaultdict(list)
        for mistake in self.mistakes[ontology].found:
            groups[mistake.level, KINDS.index(mistake.kind)].append(mistake)
        for _, group in sorted(groups.items()):
            yield len(group), random.Random(0).sample(group, min(len(group), _EXAMPLES))

    def _own(self) -> Iterator[tuple[str, str, Measure]]:
        for ontology, systems in self.measures.items():
            yield from ((ontology, name, measure) for name, measure in systems[0].items())

    def _scores(self) -> _Rows:
        for ontology, name, measure in self._own():
            micro, macro = (_rounded(*interval(figures)) for figures in resampled(measure).T)
            yield [ontology, name, "overall", *_counted(measure, measure.overall), *micro]
            yield [ontology, name, "macro", *_figures(measure, *measure.macro), None, None, *macro]

    def _classes(self) -> _Rows:
        for ontology, name, measure in self._own():
            for label, score in sorted(measure.classes.items(), key=lambda c: (-c[1].gold, c[0])):
                yield [ontology, name, measure.names.get(label, label), *_counted(measure, score)]

    def _comparison(self) -> _Rows:
        for ontology, name, own in self._own():
            for system, measures in zip(self.systems[1:], self.measures[ontology][1:], strict=True):
                if other := measures.get(name):
                    differences = (resampled(own) - resampled(other))[:, 0]
                    first, second = own.headline, other.headline
                    figures = (
                        first,
                        second,
                        first - second,
                        *interval(differences),
                        p_value(differences),
                    )
                    yield [ontology, name, system, *_rounded(*figures)]

    def _agreement(self) -> _Rows:
        for ontology in self.ontologies:
            runs = self.cases[ontology.name]
            for with_gold in (False, True) if len(runs) > 1 else (True,):
                among = "predictions and gold" if with_gold else "predictions"
                kappas = agreement(ontology, runs, with_gold).values()
                yield [ontology.name, among, len(runs) + with_gold, *_rounded(*kappas)]

    def _errors(self) -> _Rows:
        for ontology, mistakes in self.mistakes.items():
            for count, (one, *_) in self.kinds(ontology):
                yield [ontology, one.level, one.kind, count, *_rounded(count / len(mistakes.found))]

    def _examples(self) -> _Rows:
        for ontology in self.mistakes:
            for one in (one for _, sample in self.kinds(ontology) for one in sample):
                sides = (str(side) if side else None for side in (one.gold, one.predicted))
                yield [ontology, one.level, one.kind, one.document.id, *sides, one.excerpt().text]

    def _confusion(self) -> _Rows:
        for ontology, mistakes in self.mistakes.items():
            for (gold, predicted), count in mistakes.confusion.most_common():
                yield [ontology, gold, predicted, count]

    def _subsets(self) -> _Rows:
        for ontology, systems in self.measures.items():
            texts = [case.document.text for case in self.cases[ontology][0]]
            subsets = {"all": list(range(len(texts))), **hard_subsets(texts)}
            for name in ("see-classes", "see-relations"):
                for subset, numbers in subsets.items() if name in systems[0] else ():
                    part = systems[0][name].part(numbers)
                    if part.overall.gold:
                        macro = part.macro[1 if part.recall_only else 2]
                        yield [
                            ontology,
                            subset,
                            name,
                            len(numbers),
                            *_counted(part, part.overall)[:3],
                            *_rounded(macro),
                        ]

"""Scores as tables."""

from kgpop.cli.display import show_table
from kgpop.evaluate import Scores
from kgpop.evaluate.measures import Measure, Score
from kgpop.graph.results import Cell, Table

_COLUMNS = ["ontology", "measure", "class", "precision", "recall", "f1", "gold", "predicted"]


def _figures(measure: Measure, score: Score) -> list[Cell]:
    if measure.recall_only:
        return [None, round(score.recall, 3), None, score.gold, None]
    return [
        *(round(x, 3) for x in (score.precision, score.recall, score.f1)),
        score.gold,
        score.predicted,
    ]


def show_scores(scores: Scores, form: str, per_class: bool) -> None:
    measures = [
        (ontology, name, m) for ontology, found in scores.items() for name, m in found.items()
    ]
    overall: list[list[Cell]] = [
        [ontology, name, "overall", *_figures(m, m.overall)] for ontology, name, m in measures
    ]
    classes: list[list[Cell]] = [
        [ontology, name, m.names.get(label, label), *_figures(m, score)]
        for ontology, name, m in measures
        for label, score in sorted(m.classes.items(), key=lambda item: (-item[1].gold, item[0]))
        if per_class
    ]
    # In a terminal the last lines are the ones in view.
    show_table(Table(_COLUMNS, classes + overall if form == "table" else overall + classes), form)

"""Scoring predictions against gold labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kgpop.errors import KgpopError
from kgpop.evaluate.cases import Case, cases_of, refuse_unknown_classes
from kgpop.evaluate.gold import Gold, align, read_gold
from kgpop.evaluate.measures import Measure, score_cases, score_given, score_where_right
from kgpop.events import Mention
from kgpop.ontology import Ontology

if TYPE_CHECKING:
    from kgpop.evaluate.analysis import Analysis

__all__ = ["Evaluation", "Gold", "Scores", "System", "align", "read_gold"]

Scores = dict[str, dict[str, Measure]]
"""By ontology, then by measure."""


@dataclass(frozen=True, slots=True)
class System:
    """A model's or a file's reading of the gold texts."""

    name: str
    mentions: Sequence[Sequence[Mention]]
    given: Sequence[Sequence[Mention]] | None = None
    """Its values for the gold events, where it can be told those."""
    strays: frozenset[str] = frozenset()
    """Its classes that are in no ontology, and so are wrong."""


class Evaluation(Scores):
    """The first system's scores. Any others are there to be compared with it."""

    def __init__(
        self, gold: Sequence[Gold], systems: Sequence[System], ontologies: Sequence[Ontology]
    ) -> None:
        super().__init__()
        refuse_unknown_classes(gold, ontologies)
        self.names = [system.name for system in systems]
        self.ontologies: dict[str, Ontology] = {}
        self.cases: dict[str, list[list[Case]]] = {}
        self.measures: dict[str, list[dict[str, Measure]]] = {}
        """Like `cases`: by ontology, then by system."""
        for ontology in ontologies:
            cases = [
                cases_of(gold, system.mentions, ontology, ontologies, system.strays)
                for system in systems
            ]
            measures = [score_cases(ontology, of_system) for of_system in cases]
            if not measures[0]:
                continue
            for system, own, found in zip(systems, cases, measures, strict=True):
                if system.given is None:
                    found |= score_where_right(ontology, own)
                else:
                    found |= score_given(
                        ontology, cases_of(gold, system.given, ontology, ontologies)
                    )
            name = ontology.name
            self[name], self.ontologies[name] = measures[0], ontology
            self.cases[name], self.measures[name] = cases, measures
        if not self:
            names = " or ".join(ontology.name for ontology in ontologies)
            raise KgpopError(
                f"the gold labels hold no event of {names}. Give the --model that was trained "
                "for them, or with a file of predictions their --ontology."
            )

    def analysis(self) -> "Analysis":
        from kgpop.evaluate.analysis import Analysis  # loads numpy, which `query` has no use for

        return Analysis(self.names, list(self.ontologies.values()), self.cases, self.measures)

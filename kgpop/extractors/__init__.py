"""Extractors answer an ontology's class-property queries. They know no RDF."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from kgpop.events import Json, Mention
from kgpop.ontology import Ontology


@runtime_checkable
class Extractor(Protocol):
    @property
    def ontologies(self) -> Sequence[Ontology]:
        """What it looks for."""

    @property
    def run(self) -> Json:
        """Its name, model and settings, for provenance."""

    def extract(self, texts: Sequence[str]) -> list[list[Mention]]:
        """Each text's mentions, which must not depend on the other texts."""


@runtime_checkable
class Answerer(Protocol):
    """An extractor that can also be told the events."""

    def answer(
        self, texts: Sequence[str], events: Sequence[Sequence[Mention]]
    ) -> list[list[Mention]]:
        """Each text's given events, with the values that it finds for them."""

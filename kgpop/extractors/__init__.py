"""Extractors answer an ontology's class-property queries. They know no RDF."""

from collections.abc import Sequence
from typing import Protocol

from kgpop.events import Json, Mention
from kgpop.ontology import Ontology


class Extractor(Protocol):
    @property
    def ontologies(self) -> Sequence[Ontology]:
        """What it looks for."""

    @property
    def run(self) -> Json:
        """Its name, model and settings, for provenance."""

    def extract(self, texts: Sequence[str]) -> list[list[Mention]]:
        """Each text's mentions, which must not depend on the other texts."""

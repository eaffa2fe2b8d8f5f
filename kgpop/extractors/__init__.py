"""Extractors answer an ontology's class-property queries. They know no RDF."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from kgpop.errors import NoAnswerError
from kgpop.events import Json, Mention
from kgpop.ontology import Ontology
from kgpop.usage import Usage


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


@runtime_checkable
class Fallible(Protocol):
    """A slow extractor, which may fail on one text and go on, or run out of budget."""

    @property
    def usage(self) -> Usage | None: ...

    @property
    def chunk_characters(self) -> int:
        """How much text to give it at once."""

    def attempt(self, texts: Sequence[str]) -> list[list[Mention] | NoAnswerError]: ...

    def abandon(self) -> None:
        """Have the attempts under way return soon."""


def usage_of(extractor: Extractor) -> Usage | None:
    return extractor.usage if isinstance(extractor, Fallible) else None

"""Questions that a local model answers as well as an endpoint."""

from collections.abc import Sequence
from typing import Protocol

from kgpop.events import Span
from kgpop.ontology import EventClass


class Judge(Protocol):
    def kind(
        self, sentence: str, trigger: Span, kinds: Sequence[EventClass]
    ) -> tuple[EventClass, float] | None:
        """Which of `kinds` the event is, if any, and how surely."""

    def members(self, sentence: str, category: str) -> list[Span]:
        """The names in the sentence of, say, companies."""

    def belongs(self, sentence: str, actor: Span, group: str) -> float:
        """How surely the actor is part of the group; above a half is yes."""

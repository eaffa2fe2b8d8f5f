"""How long jobs tell of their progress. This base class stays silent."""

from kgpop.usage import Usage


class Progress:
    def update(self, done: float | None, status: str) -> None:
        """`done` is the share of the job that is finished, where that is known."""

    def note(self, message: str) -> None:
        """Something worth a line of its own, such as a record that could not be read."""

    def spent(self, usage: Usage) -> None:
        """At the end of a job that asked a language model."""

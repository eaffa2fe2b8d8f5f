"""How long jobs tell of their progress. This base class stays silent."""


class Progress:
    def update(self, done: float | None, status: str) -> None:
        """`done` is the share of the job that is finished, where that is known."""

    def note(self, message: str) -> None:
        """Something worth a line of its own, such as a record that could not be read."""

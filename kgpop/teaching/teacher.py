"""The slow extractor at work: its labels, and what a sentence takes it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kgpop import pipeline
from kgpop.events import Document, Labelled
from kgpop.extractors import Extractor, usage_of
from kgpop.extractors.asking import Asking
from kgpop.progress import Progress
from kgpop.read import Reader
from kgpop.usage import Usage

MARK = "model-labelled"


@dataclass(frozen=True, slots=True)
class Effort:
    seconds: float = 0.0
    cost: float | None = 0.0
    """None where no prices were given."""
    requests: float = 0.0

    def times(self, factor: float) -> "Effort":
        cost = self.cost and self.cost * factor
        return Effort(self.seconds * factor, cost, self.requests * factor)


class _Notes(Progress):
    def __init__(self, progress: Progress) -> None:
        self.note = progress.note  # type: ignore[method-assign]


class Teacher:
    def __init__(self, extractor: Extractor, progress: Progress) -> None:
        self.extractor, self._notes = extractor, _Notes(progress)
        self.usage = usage_of(extractor)
        self.failed = 0
        self._timed, self._seconds, self._cost, self._requests = 0, 0.0, 0.0, 0

    @property
    def budget_used(self) -> float:
        if self.usage is None:
            return 0.0
        return 1.0 if self.usage.stopped else self.usage.budget_used

    def label(self, sentences: Sequence[Document], typical: bool = False) -> list[Labelled]:
        """Only `typical` sentences, drawn at random, tell what the whole corpus would take."""
        usage = self.usage or Usage()
        started, before = time.monotonic(), usage.spent + usage.reused
        results = list(pipeline.extract_documents(Reader(sentences), self.extractor, self._notes))
        labelled = [
            replace(text, run={**(text.run or {}), "labels": MARK})
            for text in results
            if isinstance(text, Labelled)
        ]
        self.failed += 0 if usage.stopped else len(results) - len(labelled)
        if typical:
            after = usage.spent + usage.reused
            at_once = self.extractor.threads if isinstance(self.extractor, Asking) else 1
            asking = (after.seconds - before.seconds) / at_once
            self._timed += len(labelled) if usage.stopped else len(sentences)
            self._seconds += max(asking, time.monotonic() - started)
            self._cost += after.cost - before.cost
            self._requests += after.requests - before.requests
        return labelled

    def effort(self, sentences: int) -> Effort:
        cost = None if self.usage and not self.usage.priced else self._cost
        return Effort(self._seconds, cost, self._requests).times(sentences / max(1, self._timed))

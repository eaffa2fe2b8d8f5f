"""What training any extractor starts from, and what it ends with."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch

from kgpop.events import Labelled
from kgpop.extractors import Extractor
from kgpop.learn.settings import Settings
from kgpop.ontology import Ontology
from kgpop.progress import Progress

# Of a 384-wide encoder on one core: saving it, and reading one character of development text.
_SAVING_SECONDS, _READING_SECONDS = 20, 1.7e-4


@dataclass(frozen=True)
class Job:
    training: Sequence[Labelled]
    development: Sequence[Labelled]
    ontologies: Sequence[Ontology]
    settings: Settings
    device: torch.device
    checkpoints: Path
    folder: Path
    """Where the model goes."""
    started: float
    progress: Progress

    def seconds_for_epochs(self, width: int, passes: float = 2.5) -> float | None:
        """What is left of --minutes, less saving and `passes` over the development texts."""
        if self.settings.minutes is None:
            return None
        left = 60 * self.settings.minutes - (time.monotonic() - self.started)
        characters = sum(len(text.document.text) for text in self.development)
        closing = (_SAVING_SECONDS + _READING_SECONDS * characters * passes) * (width / 384) ** 1.5
        return max(left - closing, left / 2, 1.0)


class Trained(NamedTuple):
    extractor: Extractor
    """As loaded from the model's folder."""
    summary: str
    thresholds: Sequence[str]
    """In words, for each ontology."""
    epochs: dict[str, list[float]]
    """Each network's development scores."""

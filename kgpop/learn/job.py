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

# For the last scoring, saving and tuning: a fixed part, and one for each development character.
_CLOSING_SECONDS, _CLOSING_PER_CHARACTER = 20, 4e-4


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

    def seconds_for_epochs(self, width: int) -> float | None:
        """What is left of --minutes, less the time that follows the last step."""
        if self.settings.minutes is None:
            return None
        left = 60 * self.settings.minutes - (time.monotonic() - self.started)
        characters = sum(len(text.document.text) for text in self.development)
        closing = (_CLOSING_SECONDS + _CLOSING_PER_CHARACTER * characters) * width / 384
        return max(left - closing, left / 2, 1.0)


class Trained(NamedTuple):
    extractor: Extractor
    """As loaded from the model's folder."""
    summary: str
    thresholds: Sequence[str]
    """In words, for each ontology."""
    epochs: dict[str, list[float]]
    """Each network's development scores."""

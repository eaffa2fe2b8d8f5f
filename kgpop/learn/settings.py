"""The settings of a training run."""

from dataclasses import dataclass
from typing import Any

from kgpop.defaults import T_SEE, TAGGER
from kgpop.errors import KgpopError

_FEWEST_EPOCHS, _MOST_EPOCHS, _EXAMPLES_SEEN = 8, 20, 60_000
_USUAL: dict[str, dict[str, Any]] = {
    TAGGER: {},
    T_SEE: {
        "encoder": "google-bert/bert-base-uncased",
        "focal_gamma": 2.0,
        "dropout": 0.3,
        "class_thresholds": True,
    },
}


@dataclass(frozen=True, slots=True)
class Settings:
    extractor: str = TAGGER
    encoder: str = "intfloat/e5-small-v2"
    span_encoder: str | None = None
    """Where T-SEE's span model starts, if not from `encoder`."""
    start_from: str | None = None
    """A kgpop model to train further, in place of `encoder`."""
    blend: float = 0.0
    """The share of that model's weights to mix back in at the end."""
    epochs: int | None = None
    """By default they follow the amount of data."""
    minutes: float | None = None
    batch_size: int = 16
    learning_rate: float | None = None
    """By default it follows the encoder's width."""
    patience: int = 4
    focal_gamma: float = 0.0
    dropout: float = 0.2
    class_thresholds: bool = False
    seed: int = 0

    @classmethod
    def of(cls, extractor: str = TAGGER, **given: Any) -> "Settings":
        """What is not given takes that extractor's default."""
        if extractor not in _USUAL:
            raise KgpopError(f"--extractor must be {' or '.join(_USUAL)}")
        given = {name: value for name, value in given.items() if value is not None}
        return cls(extractor, **_USUAL[extractor] | given)

    @staticmethod
    def epochs_for(examples: int) -> int:
        return min(_MOST_EPOCHS, max(_FEWEST_EPOCHS, _EXAMPLES_SEEN // max(1, examples)))

    def __post_init__(self) -> None:
        for name in ("epochs", "minutes", "batch_size", "learning_rate", "patience"):
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise KgpopError(f"--{name.replace('_', '-')} must be above 0")
        if not 0 <= self.blend < 1 or (self.blend and not self.start_from):
            raise KgpopError("--blend needs --start-from, and a share from 0 to below 1")
        if not 0 <= self.dropout <= 0.9:
            raise KgpopError("--dropout must be from 0 to 0.9")
        if not 0 <= self.focal_gamma <= 10:
            raise KgpopError("--focal-gamma must be from 0 to 10")
        if self.extractor == T_SEE and self.start_from:
            raise KgpopError(
                "--start-from is for taggers; t-see takes --encoder and --span-encoder"
            )
        if self.extractor == TAGGER and self.span_encoder:
            raise KgpopError("--span-encoder needs --extractor t-see")

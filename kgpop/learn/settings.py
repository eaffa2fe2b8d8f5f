"""The settings of a training run."""

from dataclasses import dataclass

from kgpop.errors import KgpopError


@dataclass(frozen=True, slots=True)
class Settings:
    encoder: str = "intfloat/e5-small-v2"
    start_from: str | None = None
    """A kgpop model to train further, in place of `encoder`."""
    blend: float = 0.0
    """The share of that model's weights to mix back in at the end."""
    epochs: int = 8
    batch_size: int = 16
    learning_rate: float = 2e-4
    patience: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate", "patience"):
            if not getattr(self, name) > 0:
                raise KgpopError(f"--{name.replace('_', '-')} must be above 0")
        if not 0 <= self.blend < 1 or (self.blend and not self.start_from):
            raise KgpopError("--blend needs --start-from, and a share from 0 to below 1")

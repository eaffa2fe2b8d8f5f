"""The options of the llm and zero-shot extractors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

from kgpop import defaults
from kgpop.errors import KgpopError
from kgpop.files import StrPath

_OF_AN_ENDPOINT = "api_key_env concurrency timeout price max_cost max_requests prompts dry_run"
_OF_SAMPLING = "draws temperature min_seen"
_BOUNDS = {
    "concurrency": (1, 256),
    "timeout": (0.001, 86_400),
    "max_cost": (0, math.inf),
    "max_requests": (0, math.inf),
    "votes": (1, 99),
    "draws": (0, 1_000),
    "temperature": (0, 2),
    "min_seen": (1, 1_000),
}


@dataclass(frozen=True, slots=True)
class AskOptions:
    endpoint: str | None = None
    """An OpenAI-compatible API. No text is sent anywhere unless this or `geocoder` is given."""
    api_key_env: str | None = None
    concurrency: int = defaults.CONCURRENCY
    timeout: float = defaults.ANSWER_SECONDS
    price: str | Sequence[float] | None = None
    """Of a million tokens: in, out, and optionally cached."""
    max_cost: float | None = None
    max_requests: int | None = None
    dry_run: bool = False
    cache: StrPath | None = None
    prompts: StrPath | None = None
    votes: int = defaults.VOTES
    lexicon: StrPath | None = None
    draws: int = defaults.DRAWS
    temperature: float = defaults.TEMPERATURE
    min_seen: int = 1
    entailment: str = defaults.ENTAILMENT
    affiliation: StrPath | Sequence[str] = defaults.AFFILIATION
    geocoder: str | None = None
    contact: str | None = None

    def __post_init__(self) -> None:
        for name, (least, most) in _BOUNDS.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                allowed = f"at least {least}" if most == math.inf else f"from {least} to {most:,}"
                raise KgpopError(f"{_flag(name)} must be {allowed}")
        if self.min_seen > max(1, self.draws):
            raise KgpopError("--min-seen cannot be more than --draws")

    def check_for(self, extractor: str | None) -> None:
        """An option that would do nothing is a mistake, and --dry-run would be a costly one."""
        given = [f.name for f in fields(self) if getattr(self, f.name) != f.default]
        given = [name for name in given if name != "contact"]  # linking has a use for it
        if extractor not in (defaults.LLM, defaults.ZERO_SHOT):
            idle, needs = given, "--extractor llm or --extractor zero-shot"
        elif self.endpoint is None:
            idle, needs = f"{_OF_AN_ENDPOINT} {_OF_SAMPLING} votes".split(), "an --endpoint"
        elif extractor == defaults.LLM:
            idle, needs = f"{_OF_SAMPLING} lexicon entailment".split(), "--extractor zero-shot"
        else:
            idle, needs = ["entailment"], "a run with no --endpoint"
        if extractor == defaults.LLM and self.endpoint is None:
            raise KgpopError(
                "--extractor llm needs an --endpoint, such as https://api.openai.com/v1 or "
                "http://localhost:11434/v1. --extractor zero-shot works without one."
            )
        if unused := [name for name in given if name in idle]:
            raise KgpopError(f"{_flag(unused[0])} is for {needs}")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
